#pragma once

// The roots of an isolate group, as the VM lists them for its collector. They are precise, so they can be
// read only while all other threads of the group are at a safepoint.

#include <vector>

#include "dart/trace/frame_roots.h"

namespace jitscope::dart {

class GroupRoots {
 public:
  // Call it before the VM starts.
  static bool prepare(const VmSymbols& symbols);

  explicit GroupRoots(IsolateGroup* group) : group_(group) {}

  void update(runtimes::RootCounts& counts);
  void follow_collection(runtimes::RootCounts& counts);

  // Appends every root, with none of the shortcuts of `update`.
  void list(runtimes::MappedVector<uint64_t>& words) const;

  // As of the last update.
  std::span<Thread* const> threads() const { return threads_; }

 private:
  class Reader;

  IsolateGroup* group_;
  std::vector<Isolate*> isolates_;
  std::vector<Thread*> threads_;
  FrameRoots own_frames_;
  std::vector<Object> words_;
  runtimes::RootStack scattered_;  // Handles, and the frames of other threads.
  std::vector<runtimes::RootStack> tables_;
};

}  // namespace jitscope::dart
