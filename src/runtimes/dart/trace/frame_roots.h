#pragma once

// The roots in the Dart frames of a thread. The VM must decode a stack map to visit an optimised frame, so
// this visits only the frames whose memory has changed since the last time.

#include <pthread.h>

#include <vector>

#include "common/trace/roots.h"
#include "dart/trace/collector.h"

namespace jitscope::dart {

class FrameRoots {
 public:
  // For the calling thread. That need not be the thread of the last call.
  void update(IsolateGroup* group, runtimes::RootCounts& counts);

  // Drops the objects that are gone, and has the next update visit every frame.
  void follow_collection(runtimes::RootCounts& counts);

 private:
  struct Frame {
    const Object* fp;
    const Object* sp;
    size_t first_root;
  };

  const Object* find_unchanged(const Object* top) const;
  void keep_frames(size_t count, runtimes::RootCounts& counts);
  void copy_stack(const Object* top, const Object* unchanged);

  pthread_t thread_{};
  const Object* start_ = nullptr;  // Of the stack that was copied.
  const Object* end_ = nullptr;
  std::vector<Object> copy_;  // It ends where the stack does.

  std::vector<Frame> frames_;  // The outermost comes first.
  std::vector<runtimes::ObjectId> roots_;
  std::vector<Frame> new_frames_;  // The innermost comes first.
  std::vector<runtimes::ObjectId> new_roots_;
};

}  // namespace jitscope::dart
