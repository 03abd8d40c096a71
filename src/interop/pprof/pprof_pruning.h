#pragma once

// Applies the drop_frames and keep_frames patterns of a pprof file. With them, a file asks its readers to
// leave out frames, such as those of an allocator or a signal handler.

#include <re2/re2.h>

#include <string>
#include <string_view>

namespace jitscope::interop {

class DroppedFrames {
 public:
  // The file's drop_frames and keep_frames.
  DroppedFrames(const std::string& drop, const std::string& keep);

  // Why they cannot be used, or "". Then nothing is dropped.
  const std::string& error() const { return drop_.ok() ? keep_.error() : drop_.error(); }

  bool contains(std::string_view function) const;

 private:
  RE2 drop_;
  RE2 keep_;
};

}  // namespace jitscope::interop
