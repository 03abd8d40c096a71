#include "mono/trace/mono_heap.h"

#include <mono/metadata/mono-gc.h>

#include <algorithm>
#include <utility>

namespace jitscope::mono {
namespace {

uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

}  // namespace

Mutator& MonoHeap::add_mutator() { return *mutators_.emplace_back(std::make_unique<Mutator>()); }

void MonoHeap::remove_mutator() {
  Mutator* own = Mutator::current();
  own->drop_all(heap_, counts_);
  std::erase_if(mutators_, [&](const auto& mutator) { return mutator.get() == own; });
}

void MonoHeap::born(const jitscope_allocation& allocation, const runtimes::ReferenceMap& references) {
  uint64_t recorded_id = 0;
  jitscope_object_allocated(&allocation, &recorded_id);
  const uint64_t length = !references.element_fields.empty()
                              ? mono_array_length(reinterpret_cast<MonoArray*>(allocation.address))
                              : 0;
  tracer_.born({allocation.address, allocation.size, length, &references, recorded_id,
                (allocation.flags & JITSCOPE_IN_NURSERY) != 0});
}

void MonoHeap::stop_world() {
  if (world_.emplace(mutators_).is_whole()) return;
  world_.reset();
  throw Stop{"a thread did not answer our signal"};
}

// ---- Roots ----

void MonoHeap::update_roots(RootCounts& counts, bool is_thorough) {
  for (const auto& mutator : mutators_) {
    if (!mutator->is_parked() || mutator.get() == Mutator::current()) mutator->update(counts);
  }
  ranges_.update(counts, is_thorough);
}

void MonoHeap::list_roots(MappedVector<uint64_t>& words) {
  for (const auto& mutator : mutators_) mutator->list_roots(heap_, words);
  ranges_.for_each_word([&](uint64_t word) { words.push_back(word); });
  for (const auto& entry : handles_) words.push_back(address_of(mono_gchandle_get_target(entry.first)));
}

void MonoHeap::enter(MonoMethod* method, Passage passage) {
  Mutator::current()->enter(method, passage, heap_, counts_);
}

void MonoHeap::leave(MonoMethod* method, Passage passage) {
  Mutator::current()->leave(method, passage, heap_, counts_);
  tracer_.flush();
}

void MonoHeap::remove_range(const void* start) {
  ranges_.remove(static_cast<const uint64_t*>(start), counts_);
  for (const auto& mutator : mutators_) {
    if (mutator->handle_stack() == start) mutator->set_handle_stack(nullptr);
  }
}

void MonoHeap::set_target(Handle& handle, MonoObject* object) {
  const ObjectId target = heap_.owner(address_of(object));
  if (target == handle.target) return;
  counts_.set(handle.target, target);
  if (!handle.is_pinned) return;
  const auto pages =
      target != 0 ? buffer_pages(heap_[target], address_of(object)) : std::array<uint64_t, 2>();
  for (const uint64_t page : pages) {
    if (page != 0) heap_.expose(page);
  }
  for (const uint64_t page : std::exchange(handle.exposed, pages)) {
    if (page != 0) heap_.unexpose(page);
  }
}

void MonoHeap::add_handle(uint32_t handle, MonoObject* object, bool is_pinned) {
  Handle& entry = handles_[handle];
  entry.is_pinned = is_pinned;
  set_target(entry, object);
}

void MonoHeap::remove_handle(uint32_t handle) {
  const auto found = handles_.find(handle);
  if (found == handles_.end()) return;
  // Another thread may have been given its number already.
  MonoObject* object = mono_gchandle_get_target(handle);
  set_target(found->second, object);
  if (object == nullptr) handles_.erase(found);
}

void MonoHeap::reread_handles() {
  for (auto& [number, handle] : handles_) set_target(handle, mono_gchandle_get_target(number));
}

// Mono does not say what a call returns, but it is in the innermost frame.
void MonoHeap::revive_result() {
  constexpr size_t kFrameWords = 48;
  const std::span<const uint64_t> stack = Mutator::current()->readable_words().stack;
  ObjectId last = 0;
  for (const uint64_t word : stack.first(std::min(stack.size(), kFrameWords))) {
    const ObjectId id = heap_.owner(word);
    if (id != 0 && !counts_.holds(id) && std::exchange(last, id) != id) tracer_.revive(id);
  }
}

void MonoHeap::finalize(MonoObject* object) { tracer_.revive(heap_.owner(address_of(object))); }

// Or the thread would hold the last object until it wakes again.
void MonoHeap::end_finalizer() {
  if (Mutator* own = Mutator::current(); own != nullptr && !own->has_managed_frames())
    own->drop_all(heap_, counts_);
}

// ---- Collections ----

void MonoHeap::note_moves(std::span<MonoObject* const> pairs) {
  for (const MonoObject* object : pairs) moves_.add(address_of(object));
}

void MonoHeap::note_survivors(bool is_minor) {
  struct Walk {
    WordBuffer& survivors;
    bool is_minor;
  } walk{survivors_, is_minor};
  const auto on_object = [](MonoObject* object, MonoClass* /*type*/, uintptr_t size, uintptr_t /*count*/,
                            MonoObject** /*targets*/, uintptr_t* /*offsets*/, void* context) {
    const Walk& own = *static_cast<Walk*>(context);
    if (size != 0 && (!own.is_minor || mono_gc_get_generation(object) == 0))
      own.survivors.add(address_of(object));
    return 0;
  };
  mono_gc_walk_heap(0, on_object, &walk);
}

void MonoHeap::end_collection(std::optional<bool> is_full) {
  if (!moves_.is_whole() || !survivors_.is_whole()) throw std::bad_alloc();
  tracer_.follow_collection(find_new_addresses(heap_, moves_.words(), survivors_.words(), is_full == false),
                            is_full);
  moves_.clear();
  survivors_.clear();
}

void MonoHeap::follow_collection(RootCounts& counts) {
  for (const auto& mutator : mutators_) mutator->follow_collection(counts);
  ranges_.follow_collection(counts);
  reread_handles();
}

bool MonoHeap::is_young(uint64_t address) {
  return mono_gc_get_generation(reinterpret_cast<MonoObject*>(address)) == 0;
}

}  // namespace jitscope::mono
