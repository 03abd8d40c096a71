#pragma once

#include <vector>

#include "v8/trace/stack_roots.h"

namespace jitscope::v8 {

// Follows the strong roots of the current isolate, as V8's own visitors show them. They are exact. A visit of
// all of them takes too long to make at each allocation, so each part is visited only if it may have changed.
class IsolateRoots {
 public:
  // Returns false if it fails.
  static bool patch_engine(const Internals& v8);

  explicit IsolateRoots(const Internals& v8);

  // These two may throw HeapTracer::Stop.
  void update(runtimes::RootCounts& counts);
  void follow_collection(runtimes::RootCounts& counts);

  // From one visit of everything, with no shortcut.
  void list(runtimes::MappedVector<uint64_t>& words) const;

 private:
  // One of the blocks in which V8 keeps global handles.
  struct HandleBlock {
    const uint64_t* start;
    std::vector<uint64_t> copy;
  };

  bool have_global_handles_changed() const;
  void copy_handle_blocks();

  const Internals& v8_;
  void* heap_ = v8_.walks.current_heap();
  Isolate* isolate_ = engine().current_isolate();
  void* local_handles_ = nullptr;
  void* global_handles_ = nullptr;
  void* traced_handles_ = nullptr;

  StackRoots stack_{v8_};
  RootList local_;
  RootList global_;
  std::vector<HandleBlock> blocks_;
  RootList fixed_;
  bool knows_fixed_ = false;
  RootList others_;
};

}  // namespace jitscope::v8
