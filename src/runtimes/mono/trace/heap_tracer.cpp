#include "mono/trace/heap_tracer.h"

#include <mono/metadata/mono-gc.h>

#include <algorithm>
#include <utility>

#include "mono/trace/stopped_world.h"
#include "mono/trace/write_guard.h"

namespace jitscope::mono {
namespace {

// A mark comes after this share of the last one's objects has been allocated, so marking costs a fixed
// factor.
constexpr uint64_t kMarkShare = 8;
constexpr uint64_t kLeastMarkInterval = 16;

uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

void check(const StoppedWorld& world) {
  if (!world.is_whole()) throw HeapTracer::Stop{"a thread did not answer our signal"};
}

}  // namespace

Mutator& HeapTracer::add_mutator() { return *mutators_.emplace_back(std::make_unique<Mutator>()); }

void HeapTracer::remove_mutator() {
  Mutator* own = Mutator::current();
  own->drop_all(heap_, counts_);
  std::erase_if(mutators_, [&](const auto& mutator) { return mutator.get() == own; });
}

// ---- Allocations ----

void HeapTracer::born(const jitscope_allocation& allocation, const ReferenceMap& references) {
  uint64_t recorded_id = 0;
  jitscope_object_allocated(&allocation, &recorded_id);
  const bool is_compared = clock_++ % request_.every == 0;
  const bool is_marked = is_compared && request_.verify != 0 && clock_ >= next_mark_;
  if (is_compared) {
    const StoppedWorld world(mutators_);
    check(world);
    compare_all(request_.every > 1);
    if (is_marked) mark();
  }
  counts_.settle();
  events_.flush();

  const uint64_t length =
      references.element_words != 0 ? mono_array_length(reinterpret_cast<MonoArray*>(allocation.address)) : 0;
  const ObjectId id = heap_.add({allocation.address, allocation.size, length, &references, recorded_id,
                                 (allocation.flags & JITSCOPE_IN_NURSERY) != 0});
  if (jitscope_trace_born(id, allocation.size, recorded_id) != JITSCOPE_OK) throw Stop{nullptr};
  if (!is_marked) return;
  marked_.push_back(id);
  jitscope_trace_marked(marked_.data(), marked_.size());
  next_mark_ = clock_ + std::max(kLeastMarkInterval, marked_.size() / kMarkShare);
}

void HeapTracer::find_changes() {
  {
    const StoppedWorld world(mutators_);
    check(world);
    compare_all(true);
  }
  counts_.settle();
  events_.flush();
}

void HeapTracer::compare_all(bool is_thorough) {
  for (const auto& mutator : mutators_) {
    if (!mutator->is_parked() || mutator.get() == Mutator::current()) mutator->update(counts_);
  }
  ranges_.update(counts_, is_thorough);
  heap_.find_stores();
}

// It reads the heap itself, and none of the copies.
void HeapTracer::mark() {
  is_marked_.assign(heap_.id_limit(), 0);
  marked_.clear();
  for (const auto& mutator : mutators_) mutator->list_roots(heap_, unmarked_);
  ranges_.for_each_word([&](uint64_t word) { unmarked_.push_back(heap_.owner(word)); });
  for (const auto& entry : handles_)
    unmarked_.push_back(heap_.owner(address_of(mono_gchandle_get_target(entry.first))));

  const auto target = [&](const ShadowHeap::Object& object, uint64_t word) {
    return heap_.owner(reinterpret_cast<const uint64_t*>(object.address)[word]);
  };
  MappedVector<ObjectId> tables;
  while (!unmarked_.empty()) {
    while (!unmarked_.empty()) {
      const ObjectId id = unmarked_.back();
      unmarked_.pop_back();
      if (id == 0 || std::exchange(is_marked_[id], 1) != 0) continue;
      marked_.push_back(id);
      const ShadowHeap::Object& object = heap_[id];
      if (object.references->has_ephemerons) {
        tables.push_back(id);
      } else {
        object.references->for_each(object.length,
                                    [&](uint64_t word) { unmarked_.push_back(target(object, word)); });
      }
    }
    for (const ObjectId id : tables) {
      heap_[id].references->for_each(heap_[id].length, [&](uint64_t word) {
        const ObjectId value =
            word % 2 != 0 && is_marked_[target(heap_[id], word - 1)] != 0 ? target(heap_[id], word) : 0;
        if (value != 0 && is_marked_[value] == 0) unmarked_.push_back(value);
      });
    }
  }
}

// ---- Roots ----

void HeapTracer::enter(MonoMethod* method, Passage passage) {
  Mutator::current()->enter(method, passage, heap_, counts_);
}

void HeapTracer::leave(MonoMethod* method, Passage passage) {
  Mutator::current()->leave(method, passage, heap_, counts_);
  counts_.settle();
  events_.flush();
}

void HeapTracer::remove_range(const void* start) {
  ranges_.remove(static_cast<const uint64_t*>(start), counts_);
  for (const auto& mutator : mutators_) {
    if (mutator->handle_stack() == start) mutator->set_handle_stack(nullptr);
  }
}

void HeapTracer::set_target(Handle& handle, MonoObject* object) {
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

void HeapTracer::add_handle(uint32_t handle, MonoObject* object, bool is_pinned) {
  Handle& entry = handles_[handle];
  entry.is_pinned = is_pinned;
  set_target(entry, object);
}

void HeapTracer::remove_handle(uint32_t handle) {
  const auto found = handles_.find(handle);
  if (found == handles_.end()) return;
  // Another thread may have been given its number already.
  MonoObject* object = mono_gchandle_get_target(handle);
  set_target(found->second, object);
  if (object == nullptr) handles_.erase(found);
}

void HeapTracer::reread_handles() {
  for (auto& [number, handle] : handles_) set_target(handle, mono_gchandle_get_target(number));
}

// Mono does not say what a call returns, but it is in the innermost frame.
void HeapTracer::revive_result() {
  constexpr size_t kFrameWords = 48;
  const std::span<const uint64_t> stack = Mutator::current()->readable_words().stack;
  uint64_t last = 0;
  for (const uint64_t word : stack.first(std::min(stack.size(), kFrameWords))) {
    const ObjectId id = heap_.owner(word);
    if (id != 0 && !counts_.holds(id) && std::exchange(last, id) != id) jitscope_trace_revived(&last, 1);
  }
}

void HeapTracer::finalize(MonoObject* object) {
  const uint64_t id = heap_.owner(address_of(object));
  jitscope_trace_revived(&id, 1);
  jitscope_trace_held(&id, 1);
}

// Or the thread would hold the last object until it wakes again.
void HeapTracer::end_finalizer() {
  if (Mutator* own = Mutator::current(); own != nullptr && !own->has_managed_frames())
    own->drop_all(heap_, counts_);
}

// ---- Collections ----

void HeapTracer::note_moves(std::span<MonoObject* const> pairs) {
  for (const MonoObject* object : pairs) moves_.add(address_of(object));
}

void HeapTracer::note_survivors(bool is_minor) {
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

// The clock stands still, so it does not matter that other threads run again.
void HeapTracer::follow_collection(std::optional<bool> is_full) {
  if (!moves_.is_whole() || !survivors_.is_whole()) throw std::bad_alloc();
  const std::vector<ObjectId> gone =
      heap_.follow_collection({is_full == false, moves_.words(), survivors_.words()});
  moves_.clear();
  survivors_.clear();
  for (const auto& mutator : mutators_) mutator->follow_collection(counts_);
  ranges_.follow_collection(counts_);
  reread_handles();
  counts_.settle();
  events_.flush();
  report_collection(gone, is_full);
  heap_.release(gone);
}

void HeapTracer::report_collection(std::span<const ObjectId> gone, std::optional<bool> is_full) {
  std::vector<uint64_t> ids(gone.begin(), gone.end());
  jitscope_trace_collection_begin();
  jitscope_trace_freed(ids.data(), ids.size());
  jitscope_trace_collection_end();

  // For the reports that go by collections.
  std::vector<jitscope_move> promoted;
  for (ObjectId id = 1; id < heap_.id_limit(); ++id) {
    ShadowHeap::Object& object = heap_[id];
    if (object.address == 0 || !object.is_young) continue;
    object.is_young = mono_gc_get_generation(reinterpret_cast<MonoObject*>(object.address)) == 0;
    if (!object.is_young) promoted.push_back({object.recorded_id, object.address, 0});
  }
  for (uint64_t& id : ids) id = heap_[static_cast<ObjectId>(id)].recorded_id;
  jitscope_objects_moved(promoted.data(), promoted.size());
  jitscope_objects_freed(ids.data(), ids.size());
  if (is_full) jitscope_heap_collected(0, *is_full ? 1 : 0);
}

}  // namespace jitscope::mono
