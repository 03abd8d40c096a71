#include "javascript/stack_limit.h"

#include <algorithm>

#include "base/thread_stack.h"

namespace jitscope::javascript {
namespace {

// For what runs below the last check: malloc, a throw, and a signal handler on top of either.
constexpr uintptr_t kReserve = uintptr_t{48} << 10;
// On a coroutine's stack, whose end libc does not know.
constexpr uintptr_t kAssumedRoom = uintptr_t{32} << 10;
// Under `ulimit -s unlimited`, only memory would end the recursion.
constexpr uintptr_t kMostRoom = uintptr_t{8} << 20;

uintptr_t lowest_allowed() {
  // Finding the main thread's stack takes longer than most scripts do.
  thread_local std::span<const uint64_t> stack;
  if (stack.empty()) stack = thread_stack();
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  const uintptr_t room = here - reinterpret_cast<uintptr_t>(stack.data());
  return room < stack.size_bytes() ? here - std::min(room, kMostRoom) + kReserve : here - kAssumedRoom;
}

}  // namespace

StackLimit::StackLimit() : lowest_(lowest_allowed()) {}

}  // namespace jitscope::javascript
