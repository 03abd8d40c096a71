#pragma once

#include <optional>
#include <unordered_map>

#include "v8/allocations/object_types.h"
#include "v8/code/frame_hook.h"
#include "v8/trace/isolate_roots.h"
#include "v8/trace/object_shapes.h"

namespace jitscope::v8 {

// Tells a HeapTracer of the births, changes of size, moves and deaths in the current isolate. Any member may
// throw as those of the tracer do.
class TracedIsolate : runtimes::TracedEngine {
 public:
  // `scratch` is as for ObjectShapes.
  TracedIsolate(const Internals& v8, const Layout& layout, NapiEnv* env,
                const jitscope_trace_request& request, Object scratch);
  ~TracedIsolate() override { tracer_.open_heap(); }

  void adopt_heap();

  // The memory is not initialised yet. The allocation's stack starts above `frame`.
  void allocated(uint64_t address, uint64_t size, const void* frame);
  void moved(uint64_t from, uint64_t to);
  void shrunk(uint64_t address, uint64_t size);

  void before_collection();
  void after_collection(bool is_scavenge, bool is_full);

  void find_last_changes();

 private:
  using ObjectId = runtimes::ObjectId;
  using Shape = ObjectShapes::Shape;

  // The part of an allocation in which we have found no object yet. A builtin may take the memory for several
  // objects at once, and may leave some of it for its next ones.
  struct Block {
    uint64_t start = 0;
    uint64_t end = 0;
    ObjectId id = 0;  // For the first object.
  };

  void update_roots(runtimes::RootCounts& counts, bool /*is_thorough*/) override { roots_.update(counts); }
  void follow_collection(runtimes::RootCounts& counts) override { roots_.follow_collection(counts); }
  void list_roots(runtimes::MappedVector<uint64_t>& words) override { roots_.list(words); }
  void list_outside_references(const runtimes::ShadowHeap::Object& code,
                               runtimes::MappedVector<uint64_t>& words) override {
    ObjectShapes::list_embedded(heap_, code, words);
  }
  bool is_weakly_held(const runtimes::ShadowHeap::Object& /*object*/) override { return true; }
  bool is_young(uint64_t address) override;

  void find_new_objects(uint64_t next_allocation = 0);
  void find_objects(Block& block, uint64_t next_allocation);
  ObjectId adopt(Object object);
  void report_type(ObjectId id);
  void reshape(ObjectId id, uint64_t address, const Shape& shape);
  std::vector<uint64_t> list_objects() const;
  void compare_with_collector();

  const Internals& v8_;
  NapiEnv* env_;
  CodeRange code_range_;
  bool is_verified_;
  runtimes::HeapTracer tracer_;
  runtimes::ShadowHeap& heap_ = tracer_.heap();
  ObjectShapes shapes_;
  IsolateRoots roots_{v8_};

  Block nursery_block_;
  Block other_block_;
  std::vector<std::pair<ObjectId, int>> new_code_;  // With the number of times that it is still to be read.
  std::unordered_map<Tagged, ObjectType> types_;    // By map, until the next collection.
  std::vector<ObjectId> unnamed_;
  std::unordered_map<ObjectId, uint64_t> new_starts_;  // Of arrays that have lost their first elements.

  bool is_collecting_ = false;
  std::vector<uint64_t> moves_;
  runtimes::MappedVector<uint8_t> was_missed_;  // By id, after the last full collection.
};

}  // namespace jitscope::v8
