#pragma once

#include <cstdint>

namespace jitscope::javascript {

// How deep the thread that makes it may recurse. The program may have used most of the stack already, so a
// count of levels would not do.
class StackLimit {
 public:
  StackLimit();

  bool is_reached() const { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < lowest_; }

 private:
  uintptr_t lowest_;
};

}  // namespace jitscope::javascript
