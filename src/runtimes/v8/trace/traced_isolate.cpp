#include "v8/trace/traced_isolate.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/allocations.h"
#include "common/trace/mark.h"
#include "v8/code/builtin_code.h"
#include "v8/engine/generations.h"

namespace jitscope::v8 {
namespace {

using Stop = runtimes::HeapTracer::Stop;

// A larger object has a heap page to itself, and does not move.
constexpr uint64_t kLargeObject = 128 << 10;

}  // namespace

TracedIsolate::TracedIsolate(const Internals& v8, const Layout& layout, NapiEnv* env,
                             const jitscope_trace_request& request, Object scratch)
    : v8_(v8),
      env_(env),
      code_range_(code_range_of(engine().current_isolate())),
      is_verified_(request.verify != 0),
      tracer_(*this, request, ObjectShapes::kStrong),
      shapes_(v8, layout, tracer_, scratch) {}

bool TracedIsolate::is_young(uint64_t address) { return v8::is_young(address); }

std::vector<uint64_t> TracedIsolate::list_objects() const {
  std::vector<uint64_t> addresses;
  for (HeapWalk walk(v8_.walks); const Object object = walk.next();) {
    if (!shapes_.is_zombie(object)) addresses.push_back(object.address());
  }
  return addresses;
}

void TracedIsolate::adopt_heap() {
  for (const uint64_t address : list_objects()) adopt(Object(address + 1));
  tracer_.find_changes();
}

runtimes::ObjectId TracedIsolate::adopt(Object object) {
  const auto [size, references, length] = shapes_.shape_of(object);
  const ObjectId id =
      tracer_.adopt({object.address(), size, length, references, 0, is_young(object.address())});
  if (references->has_outside_references) new_code_.emplace_back(id, 1);
  return id;
}

void TracedIsolate::reshape(ObjectId id, uint64_t address, const Shape& shape) {
  const auto& old = heap_[id];
  if (old.address != address || old.size != shape.size || old.references != shape.references ||
      old.length != shape.length)
    heap_.reshape(id, address, shape.size, *shape.references, shape.length);
}

// ---- Births ----

void TracedIsolate::allocated(uint64_t address, uint64_t size, const void* frame) {
  find_new_objects(address);

  const bool is_in_nursery = is_young(address);
  jitscope_allocation allocation{.struct_size = sizeof allocation,
                                 .probability = 1,
                                 .size = size,
                                 .address = address,
                                 .flags = is_in_nursery ? JITSCOPE_IN_NURSERY : 0,
                                 .type = {.coarse = JITSCOPE_COARSE_OTHER}};
  runtimes::start_stack_above(frame, allocation);
  uint64_t recorded_id = 0;
  jitscope_object_allocated(&allocation, &recorded_id);

  // A guess at the shape saves changing it later.
  constexpr uint64_t kSmall = 512;
  const bool is_code = address >= code_range_.start && address < code_range_.end;
  const Shape guess = size <= kSmall && !is_code ? shapes_.plain(size) : shapes_.raw(size);
  const ObjectId id =
      tracer_.born({address, size, guess.length, guess.references, recorded_id, is_in_nursery});
  // What dead objects have left there would look like references, or like more objects.
  if (size <= kLargeObject && !is_code) std::memset(reinterpret_cast<void*>(address), 0, size);
  (is_in_nursery && size <= kLargeObject ? nursery_block_ : other_block_) = {address, address + size, id};
}

// V8 can collect at any allocation, so by then it has initialised the objects of the one before.
void TracedIsolate::find_new_objects(uint64_t next_allocation) {
  // V8 calls no callbacks for a collection that one of them causes.
  if (is_collecting_) throw Stop{"native code caused a collection from a callback of another one"};
  find_objects(nursery_block_, next_allocation);
  find_objects(other_block_, next_allocation);
  other_block_ = {};
  std::erase_if(new_code_, [&](auto& code) {
    tracer_.reread(code.first);
    return --code.second == 0;
  });
}

void TracedIsolate::find_objects(Block& block, uint64_t next_allocation) {
  // V8 allocates the other parts of a piece of code before it writes the instructions.
  constexpr int kCodeReadings = 4;
  while (block.start < block.end && block.start != next_allocation) {
    const Object object(block.start + 1);
    if (object.word(0) == 0) break;
    if (shapes_.is_filler(object)) {
      block.start += shapes_.size_of(object);
    } else if (const ObjectId id = std::exchange(block.id, 0); id != 0) {
      if (shapes_.is_suspender(object)) throw Stop{"WebAssembly code runs on a stack of its own"};
      reshape(id, block.start, shapes_.shape_of(object));
      if (heap_[id].references->has_outside_references) new_code_.emplace_back(id, kCodeReadings);
      report_type(id);
      // When a large object shrinks, V8 leaves no filler behind it.
      block.start = block.end - block.start > kLargeObject ? block.end : block.start + heap_[id].size;
    } else {
      block.start += heap_[adopt(object)].size;
    }
  }
  if (block.id != 0) reshape(block.id, heap_[block.id].address, shapes_.raw(0));
  block.id = 0;
}

// V8 can name only an object whose prototypes are whole. Those of a snapshot that is being read are not, and
// they are all old. So an old object waits for the next young one that has a constructor.
void TracedIsolate::report_type(ObjectId id) {
  const auto report = [&](const runtimes::ShadowHeap::Object& object,
                          bool may_call_engine) -> const ObjectType& {
    const Tagged tagged = object.address + 1;
    const auto [entry, is_new] = types_.try_emplace(object.words()[0]);
    if (is_new || !entry->second.is_final) entry->second = type_of(env_, &tagged, may_call_engine);
    entry->second.report(object.recorded_id);
    return entry->second;
  };
  const ObjectType& type = report(heap_[id], heap_[id].is_young);
  if (!type.is_final) unnamed_.push_back(id);
  if (!heap_[id].is_young || type.description != nullptr || unnamed_.empty()) return;
  for (const ObjectId waiting : std::exchange(unnamed_, {})) report(heap_[waiting], true);
}

// ---- Changes in place ----

// Outside a collection, an array has lost its first elements. Each shift() does that, so the array keeps its
// old extent here until the next collection.
void TracedIsolate::moved(uint64_t from, uint64_t to) {
  if (is_collecting_) return void(moves_.insert(moves_.end(), {from, to}));
  const ObjectId id = heap_.owner(from);
  if (id == 0 || id == nursery_block_.id || id == other_block_.id) return;
  new_starts_[id] = to;
  constexpr uint64_t kFillerHeader = 16;
  if (to > from + kFillerHeader)
    std::memset(reinterpret_cast<void*>(from + kFillerHeader), 0, to - from - kFillerHeader);
}

void TracedIsolate::shrunk(uint64_t address, uint64_t size) {
  const ObjectId id = is_collecting_ ? 0 : heap_.owner(address);
  if (id == 0 || id == nursery_block_.id || id == other_block_.id) return;
  new_starts_.erase(id);
  reshape(id, address, shapes_.shortened(heap_[id], size));
}

// ---- Collections ----

void TracedIsolate::before_collection() {
  find_new_objects();
  for (const auto& [id, start] : std::exchange(new_starts_, {}))
    shrunk(start, heap_[id].address + heap_[id].size - start);
  nursery_block_ = {};
  types_.clear();
  is_collecting_ = true;
  tracer_.open_heap();
}

void TracedIsolate::after_collection(bool is_scavenge, bool is_full) {
  if (!is_collecting_) throw Stop{"this build of V8 collects garbage in a way that we do not see"};
  // A scavenge moves each young object that survives, unless that is large.
  bool needs_walk = !is_scavenge;
  for (ObjectId id = 1; id < heap_.id_limit() && !needs_walk; ++id)
    needs_walk = heap_[id].address != 0 && heap_[id].is_young && heap_[id].size >= kLargeObject / 2;
  const std::vector<uint64_t> survivors = needs_walk ? list_objects() : std::vector<uint64_t>();
  const std::vector<uint64_t> addresses = find_new_addresses(heap_, moves_, survivors, !needs_walk);
  moves_.clear();

  size_t known = 0;
  for (ObjectId id = 1; id < addresses.size(); ++id) {
    if (addresses[id] == 0 || (!needs_walk && addresses[id] == heap_[id].address)) continue;
    ++known;
    // Some objects shrink with no word to us, such as those whose class turns out to need fewer fields.
    const Object object(addresses[id] + 1);
    if (shapes_.size_of(object) != heap_[id].size) reshape(id, heap_[id].address, shapes_.shape_of(object));
  }
  std::erase_if(unnamed_, [&](ObjectId id) { return addresses[id] == 0; });
  std::erase_if(new_code_, [&](const auto& code) { return addresses[code.first] == 0; });
  tracer_.follow_collection(addresses, is_full);
  is_collecting_ = false;
  if (needs_walk && known != survivors.size()) throw Stop{"V8 has made objects that it did not report"};
  if (is_full && is_verified_) compare_with_collector();
}

// The marks that verify the trace rely on the same roots and references as the trace does. V8's collector
// does not. It spares a few dead objects once, so only those that it keeps twice count.
void TracedIsolate::compare_with_collector() {
  runtimes::MappedVector<uint8_t> is_missed = runtimes::find_unreachable(heap_, *this);
  size_t count = 0;
  for (ObjectId id = 1; id < is_missed.size(); ++id) {
    if (heap_[id].address == 0) is_missed[id] = 0;
    if (is_missed[id] != 0 && id < was_missed_.size() && was_missed_[id] != 0) ++count;
  }
  was_missed_ = std::move(is_missed);
  if (count == 0) return;
  jitscope_warn(("V8's collector keeps " + std::to_string(count) +
                 " objects that the heap trace takes for unreachable, so their deaths are too early")
                    .c_str());
}

void TracedIsolate::find_last_changes() {
  find_new_objects();
  tracer_.find_changes();
}

}  // namespace jitscope::v8
