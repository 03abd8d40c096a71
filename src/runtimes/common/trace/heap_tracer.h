#pragma once

// Writes the heap trace of an engine that has no event for a store. At each allocation it compares the heap
// and the roots with copies, and reports the differences. It knows no engine: an adapter tells it of births,
// moves and frees, and implements TracedEngine.

#include <optional>
#include <set>

#include "common/trace/roots.h"

namespace jitscope::runtimes {

class TracedEngine {
 public:
  virtual ~TracedEngine() = default;

  // Between these two, no other thread may change a reference, and the tracer calls neither malloc nor the
  // library. An engine with one thread in each heap needs neither.
  virtual void stop_world() {}
  virtual void start_world() {}

  // Brings `counts` up to date, as RootStack and RootRanges do. Unless `is_thorough`, it may pass over roots
  // that seldom change.
  virtual void update_roots(RootCounts& counts, bool is_thorough) = 0;

  // Must drop the roots of objects that are gone, and take note that addresses have changed.
  virtual void follow_collection(RootCounts& counts) = 0;

  // Appends the word in each root, read afresh, for the marks that verify the trace.
  virtual void list_roots(MappedVector<uint64_t>& words) = 0;

  // Appends the outside references of an object whose map has them.
  virtual void list_outside_references(const ShadowHeap::Object& /*object*/,
                                       MappedVector<uint64_t>& /*words*/) {}

  // Whether a weak reference or a weak table may hand the object back without a call of HeapTracer::revive.
  // The marks would otherwise take such an object for a death that was computed too late.
  virtual bool is_weakly_held(const ShadowHeap::Object& /*object*/) { return false; }

  // For an object that was young, after a collection.
  virtual bool is_young(uint64_t address) = 0;
};

// One heap of a process. One thread at a time may use it. Any member may throw Stop or std::bad_alloc; the
// adapter then calls `open_heap` and `end_heap_trace`.
class HeapTracer {
 public:
  // Why the trace cannot go on; null at an ordinary end.
  struct Stop {
    const char* reason;
  };

  // `heap` is as in jitscope_allocation, and no two tracers of a process may have the same.
  HeapTracer(TracedEngine& engine, const jitscope_trace_request& request, PointerTag tag = {},
             uint32_t heap = 0);
  HeapTracer(const HeapTracer&) = delete;
  HeapTracer& operator=(const HeapTracer&) = delete;
  ~HeapTracer();

  ShadowHeap& heap() { return heap_; }
  RootCounts& counts() { return counts_; }

  // Returns an equal map that lives as long as the tracer.
  const ReferenceMap& keep(const ReferenceMap& references) { return *maps_.insert(references).first; }

  // Reports the changes since the last allocation, and then the new object. If that is not initialised yet,
  // leave out its map, and give it later with ShadowHeap::reshape.
  ObjectId born(const ShadowHeap::Object& object);

  // Reports an object that was allocated some time ago, and does not look for changes. Report all such
  // objects before the next search for changes, which would take a reference to one of them for null.
  ObjectId born_earlier(const ShadowHeap::Object& object);

  // The same for an object that is older than the trace. It keeps others alive, but is in no report.
  ObjectId adopt(const ShadowHeap::Object& object);

  // Reports the changes up to now. Call it before the program waits for long, and before it ends.
  void find_changes();

  // Queues the changes to an object's outside references. The tracer cannot see when they change.
  void reread(ObjectId id);

  // Reports the changes that have been queued through `heap`, `counts` and `reread`.
  void flush();

  // For an object that a weak reference or a finalizer hands back to the program.
  void revive(ObjectId id);

  // Call it before the collector writes to the heap. It does not call malloc.
  void open_heap() { heap_.open_all(); }

  // Call it after each `open_heap`, before the next allocation. `addresses` has the new address of each
  // id, or 0; see find_new_addresses. `is_full` is empty if nothing was collected.
  void follow_collection(std::span<const uint64_t> addresses, std::optional<bool> is_full);

 private:
  ObjectId add(const ShadowHeap::Object& object);
  // With `is_marked`, it returns find_unreachable().
  MappedVector<uint8_t> compare_all(bool is_thorough, bool is_marked);
  void hold_newborns();
  void reread_varied();
  void report_collection(std::span<const ObjectId> gone, std::optional<bool> is_full);

  TracedEngine& engine_;
  jitscope_trace_request request_;
  uint32_t number_;
  EventQueue events_;
  ShadowHeap heap_;
  RootCounts counts_{heap_, events_};
  std::set<ReferenceMap> maps_;

  uint64_t clock_ = 0;
  uint64_t next_mark_ = 0;
  MappedVector<uint64_t> newborns_;  // The keys of those born since the last search for changes.
  uint64_t births_before_newborns_ = 0;
  MappedVector<uint8_t> is_missed_;  // By id: it was in the heap, and the last mark did not reach it.
  MappedVector<uint64_t> words_;
};

// Ends the trace of the process. A reason becomes a warning.
void end_heap_trace(const char* reason);

}  // namespace jitscope::runtimes
