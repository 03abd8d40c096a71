#include "javascript/stack_limit.h"

#include <pthread.h>

#include <algorithm>
#include <cstddef>

namespace jitscope::javascript {
namespace {

// For what runs below the last check: malloc, a throw, and a signal handler on top of either.
constexpr uintptr_t kReserve = uintptr_t{48} << 10;
// On a coroutine's stack, whose end libc does not know.
constexpr uintptr_t kAssumedRoom = uintptr_t{32} << 10;
// Under `ulimit -s unlimited`, only memory would end the recursion.
constexpr uintptr_t kMostRoom = uintptr_t{8} << 20;

struct Stack {
  uintptr_t lowest = 0;
  size_t size = 0;
};

Stack find_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(lowest), size};
}

uintptr_t lowest_allowed() {
  // For the main thread, libc reads /proc/self/maps, which takes longer than most scripts do.
  thread_local Stack stack;
  if (stack.size == 0) stack = find_own_stack();
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  const uintptr_t room = here - stack.lowest;
  return room < stack.size ? here - std::min(room, kMostRoom) + kReserve : here - kAssumedRoom;
}

}  // namespace

StackLimit::StackLimit() : lowest_(lowest_allowed()) {}

}  // namespace jitscope::javascript
