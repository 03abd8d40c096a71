#pragma once

#include <cstdint>

namespace jitscope::javascript {

// Stops the parser before it overflows the stack of the thread that made this object. A count of levels would
// not do, because the program may have used most of the stack already.
class StackLimit {
 public:
  StackLimit();

  bool is_reached() const { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < lowest_; }

 private:
  uintptr_t lowest_;
};

}  // namespace jitscope::javascript
