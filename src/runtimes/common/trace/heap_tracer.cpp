#include "common/trace/heap_tracer.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>

#include "common/trace/mark.h"

namespace jitscope::runtimes {
namespace {

// A mark comes after this share of the last one's objects has been allocated, so marking costs a fixed
// factor.
constexpr uint64_t kMarkShare = 8;
constexpr uint64_t kIdsPerBirth = 128;  // A mark also goes through the ids of all dead objects.
constexpr uint64_t kLeastMarkInterval = 16;

// A mark must list all reachable objects of the process, so it is made only while there is one heap.
std::atomic<uint32_t> tracer_count = 0;
std::atomic<uint64_t> births_in_all_heaps = 0;

class StoppedEngine {
 public:
  explicit StoppedEngine(TracedEngine& engine) : engine_(engine) { engine.stop_world(); }
  StoppedEngine(const StoppedEngine&) = delete;
  StoppedEngine& operator=(const StoppedEngine&) = delete;
  ~StoppedEngine() { engine_.start_world(); }

 private:
  TracedEngine& engine_;
};

void check(jitscope_status status) {
  if (status != JITSCOPE_OK) throw HeapTracer::Stop{nullptr};
}

}  // namespace

HeapTracer::HeapTracer(TracedEngine& engine, const jitscope_trace_request& request, PointerTag tag,
                       uint32_t heap)
    : engine_(engine), request_(request), number_(heap), events_(heap), heap_(events_, tag) {
  ++tracer_count;
}

HeapTracer::~HeapTracer() { --tracer_count; }

ObjectId HeapTracer::born(const ShadowHeap::Object& object) {
  const bool is_compared = clock_++ % request_.every == 0;
  const bool is_marked = is_compared && request_.verify != 0 && clock_ >= next_mark_ && tracer_count == 1;
  if (is_compared) {
    MappedVector<uint8_t> is_missed = compare_all(request_.every > 1, is_marked);
    flush();
    if (is_marked) is_missed_ = std::move(is_missed);
  }
  const ObjectId id = born_earlier(object);
  if (!is_marked) return id;
  std::vector<uint64_t> marked = {events_.key_of(id)};
  for (ObjectId each = 1; each < is_missed_.size(); ++each) {
    if (is_missed_[each] == 0 && each != id) marked.push_back(events_.key_of(each));
  }
  jitscope_trace_marked(marked.data(), marked.size());
  next_mark_ =
      clock_ + std::max({kLeastMarkInterval, marked.size() / kMarkShare, heap_.id_limit() / kIdsPerBirth});
  return id;
}

ObjectId HeapTracer::born_earlier(const ShadowHeap::Object& object) {
  flush();
  const ObjectId id = add(object);
  check(jitscope_trace_born(events_.key_of(id), object.size, object.recorded_id));
  newborns_.push_back(events_.key_of(id));
  if (const uint64_t before = births_in_all_heaps++; newborns_.size() == 1) births_before_newborns_ = before;
  return id;
}

// No search has seen them in a root yet. They may have been in one while another heap moved the clock on.
void HeapTracer::hold_newborns() {
  if (!newborns_.empty() && births_in_all_heaps - births_before_newborns_ > newborns_.size())
    jitscope_trace_held(newborns_.data(), newborns_.size());
  newborns_.clear();
}

ObjectId HeapTracer::adopt(const ShadowHeap::Object& object) {
  const ObjectId id = add(object);
  check(jitscope_trace_adopted(events_.key_of(id)));
  return id;
}

ObjectId HeapTracer::add(const ShadowHeap::Object& object) {
  const ObjectId id = heap_.add(object);
  if (id < is_missed_.size()) is_missed_[id] = 0;
  return id;
}

void HeapTracer::find_changes() {
  compare_all(true, false);
  flush();
}

MappedVector<uint8_t> HeapTracer::compare_all(bool is_thorough, bool is_marked) {
  hold_newborns();
  const StoppedEngine stopped(engine_);
  engine_.update_roots(counts_, is_thorough);
  heap_.find_stores();
  reread_varied();
  return is_marked ? find_unreachable(heap_, engine_) : MappedVector<uint8_t>();
}

void HeapTracer::reread(ObjectId id) {
  words_.clear();
  engine_.list_outside_references(heap_[id], words_);
  heap_.set_outside_references(id, words_);
}

void HeapTracer::reread_varied() {
  for (const ObjectId id : heap_.varied()) reread(id);
  heap_.varied().clear();
}

void HeapTracer::flush() {
  counts_.settle();
  if (!is_missed_.empty()) {
    events_.for_each_gain([&](ObjectId id) {
      if (id != 0 && id < is_missed_.size() && std::exchange(is_missed_[id], 0) != 0 &&
          engine_.is_weakly_held(heap_[id]))
        jitscope_trace_regained(events_.key_of(id));
    });
  }
  events_.flush();
}

void HeapTracer::revive(ObjectId id) {
  const uint64_t key = events_.key_of(id);
  jitscope_trace_revived(&key, 1);
  jitscope_trace_held(&key, 1);
}

// The clock stands still, so it does not matter if other threads run again.
void HeapTracer::follow_collection(std::span<const uint64_t> addresses, std::optional<bool> is_full) {
  hold_newborns();
  const std::vector<ObjectId> gone = heap_.follow_collection(addresses, is_full == false);
  engine_.follow_collection(counts_);
  reread_varied();
  flush();
  report_collection(gone, is_full);
  heap_.release(gone);
}

void HeapTracer::report_collection(std::span<const ObjectId> gone, std::optional<bool> is_full) {
  std::vector<uint64_t> ids(gone.size());
  std::ranges::transform(gone, ids.begin(), [&](ObjectId id) { return events_.key_of(id); });
  jitscope_trace_collection_begin();
  jitscope_trace_freed(ids.data(), ids.size());
  jitscope_trace_collection_end();

  // For the reports that go by collections.
  std::vector<jitscope_move> promoted;
  for (ObjectId id = 1; id < heap_.id_limit(); ++id) {
    ShadowHeap::Object& object = heap_[id];
    if (object.address == 0 || !object.is_young) continue;
    object.is_young = engine_.is_young(object.address);
    if (!object.is_young) promoted.push_back({object.recorded_id, object.address, 0});
  }
  std::ranges::transform(gone, ids.begin(), [&](ObjectId id) { return heap_[id].recorded_id; });
  jitscope_objects_moved(promoted.data(), promoted.size());
  jitscope_objects_freed(ids.data(), ids.size());
  if (is_full) jitscope_heap_collected(number_, *is_full ? 1 : 0);
}

void end_heap_trace(const char* reason) {
  jitscope_heap_trace_end();
  if (reason != nullptr) jitscope_warn(("the heap trace ends early: " + std::string(reason)).c_str());
}

}  // namespace jitscope::runtimes
