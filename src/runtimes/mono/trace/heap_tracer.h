#pragma once

// Reports every change to a reference, for exact lifetimes. Mono has no event for a store. So at each
// allocation this compares the heap and the roots with copies, and reports the differences. One thread at a
// time may use it.

#include <optional>
#include <set>

#include "mono/objects/heap_copy.h"
#include "mono/trace/mutator.h"

namespace jitscope::mono {

class HeapTracer {
 public:
  // Why the trace cannot go on; null at an ordinary end.
  struct Stop {
    const char* reason;
  };

  explicit HeapTracer(const jitscope_trace_request& request) : request_(request) {}

  // These two are for the calling thread.
  Mutator& add_mutator();
  void remove_mutator();

  // Returns an equal map that lives as long as the tracer.
  const ReferenceMap& keep(const ReferenceMap& references) { return *maps_.insert(references).first; }

  // These two may throw Stop.
  void born(const jitscope_allocation& allocation, const ReferenceMap& references);
  void find_changes();

  void enter(MonoMethod* method, Passage passage);
  void leave(MonoMethod* method, Passage passage);

  void add_range(const uint64_t* start, size_t count, bool is_table) {
    ranges_.add(start, count, is_table, counts_);
  }
  void remove_range(const void* start);
  void add_handle(uint32_t handle, MonoObject* object, bool is_pinned);
  void remove_handle(uint32_t handle);
  void reread_handles();
  void revive_result();
  void finalize(MonoObject* object);
  void end_finalizer();

  // The first three run while Mono's world is stopped, and do not call malloc.
  void open_heap() {
    heap_.open_all();
    ranges_.open_all();
  }
  void note_moves(std::span<MonoObject* const> pairs);
  void note_survivors(bool is_minor);
  void follow_collection(std::optional<bool> is_full);

 private:
  struct Handle {
    ObjectId target = 0;
    bool is_pinned = false;
    std::array<uint64_t, 2> exposed{};
  };

  void set_target(Handle& handle, MonoObject* object);
  void compare_all(bool is_thorough);
  void mark();
  void report_collection(std::span<const ObjectId> gone, std::optional<bool> is_full);

  jitscope_trace_request request_;
  EventQueue events_;
  ShadowHeap heap_{events_};
  RootCounts counts_{heap_, events_};
  RootRanges ranges_;
  std::vector<std::unique_ptr<Mutator>> mutators_;
  std::unordered_map<uint32_t, Handle> handles_;  // The strong ones.
  std::set<ReferenceMap> maps_;

  uint64_t clock_ = 0;
  uint64_t next_mark_ = 0;
  MappedVector<ObjectId> unmarked_;
  MappedVector<uint64_t> marked_;
  MappedVector<uint8_t> is_marked_;

  WordBuffer moves_;
  WordBuffer survivors_;
};

}  // namespace jitscope::mono
