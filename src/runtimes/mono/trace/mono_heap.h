#pragma once

#include "common/trace/heap_tracer.h"
#include "mono/objects/heap_copy.h"
#include "mono/trace/stopped_world.h"

namespace jitscope::mono {

// Mono's part of the heap tracer: its threads, registered ranges and handles, and its collections. As in
// Mono's collector, any word of a root that points into an object keeps it alive. One thread at a time may
// use it.
class MonoHeap final : runtimes::TracedEngine {
 public:
  using Stop = runtimes::HeapTracer::Stop;

  explicit MonoHeap(const jitscope_trace_request& request) : tracer_(*this, request) {}

  // These two are for the calling thread.
  Mutator& add_mutator();
  void remove_mutator();

  const runtimes::ReferenceMap& keep(const runtimes::ReferenceMap& map) { return tracer_.keep(map); }

  // These two may throw Stop.
  void born(const jitscope_allocation& allocation, const runtimes::ReferenceMap& references);
  void find_changes() { tracer_.find_changes(); }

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
    tracer_.open_heap();
    ranges_.open_all(heap_.guard());
  }
  void note_moves(std::span<MonoObject* const> pairs);
  void note_survivors(bool is_minor);
  void end_collection(std::optional<bool> is_full);

 private:
  struct Handle {
    ObjectId target = 0;
    bool is_pinned = false;
    std::array<uint64_t, 2> exposed{};
  };

  void stop_world() override;
  void start_world() override { world_.reset(); }
  void update_roots(RootCounts& counts, bool is_thorough) override;
  void follow_collection(RootCounts& counts) override;
  void list_roots(MappedVector<uint64_t>& words) override;
  bool is_young(uint64_t address) override;

  void set_target(Handle& handle, MonoObject* object);

  runtimes::HeapTracer tracer_;
  ShadowHeap& heap_ = tracer_.heap();
  RootCounts& counts_ = tracer_.counts();
  runtimes::RootRanges ranges_;
  std::vector<std::unique_ptr<Mutator>> mutators_;
  std::unordered_map<uint32_t, Handle> handles_;  // The strong ones.
  std::optional<StoppedWorld> world_;

  WordBuffer moves_;
  WordBuffer survivors_;
};

}  // namespace jitscope::mono
