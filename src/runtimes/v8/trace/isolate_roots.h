#pragma once

#include <array>
#include <bitset>

#include "v8/trace/stack_roots.h"

namespace jitscope::v8 {

// Follows the strong roots of the current isolate, as V8's own visitors show them. They are exact. A visit of
// all of them takes too long to make at each allocation, so each part is visited only if it may have changed.
class IsolateRoots {
 public:
  // Returns false if it fails.
  static bool patch_engine(const Internals& v8);

  // Throws HeapTracer::Stop if V8 keeps its roots in another way than we expect.
  explicit IsolateRoots(const Internals& v8);

  void update(runtimes::RootCounts& counts);

  // Also finds the roots that V8 only ever adds, such as eternal handles. To find one late harms nothing.
  void update_all(runtimes::RootCounts& counts);

  void follow_collection(runtimes::RootCounts& counts);

  // From one visit of everything, with no shortcut.
  void list(runtimes::MappedVector<uint64_t>& words) const;

 private:
  static constexpr size_t kKinds = 48;

  // One of the blocks in which V8 keeps global handles.
  struct HandleBlock {
    const uint64_t* start;
    std::vector<uint64_t> copy;
  };

  bool have_global_handles_changed() const;
  void copy_handle_blocks();

  const Internals& v8_;
  void* heap_ = v8_.walks.current_heap();
  void* handle_scopes_ = nullptr;
  void* global_handles_ = nullptr;
  std::bitset<kKinds> is_permanent_;

  StackRoots stack_{v8_};
  RootList local_;
  RootList global_;
  std::vector<HandleBlock> blocks_;
  RootList permanent_;
  RootList others_;
};

}  // namespace jitscope::v8
