#pragma once

// Single instructions that C++ cannot express. All are safe in a signal handler, and use no vector register.

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/signal_safe.h"

namespace jitscope {

SIGNAL_SAFE [[gnu::always_inline]] inline uint64_t read_cycle_counter() { return __builtin_ia32_rdtsc(); }

// Returns the stack pointer of the calling function.
SIGNAL_SAFE [[gnu::always_inline]] inline uint64_t stack_pointer() {
  uint64_t sp = 0;
  asm("mov %%rsp, %0" : "=r"(sp));
  return sp;
}

// Adds to a value that only the calling thread writes, without a locked instruction.
SIGNAL_SAFE inline void add_single_writer(std::atomic<uint64_t>& value, uint64_t amount) {
  asm volatile("addq %1, %0" : "+m"(value) : "er"(amount) : "cc");
}

// Prefetches the 256 bytes at `address`. GCC would drop a function that only called __builtin_prefetch.
SIGNAL_SAFE inline void prefetch_256_bytes(uintptr_t address) {
  asm volatile("prefetcht0 (%0); prefetcht0 64(%0); prefetcht0 128(%0); prefetcht0 192(%0)" : : "r"(address));
}

SIGNAL_SAFE inline void prefetch_for_write(const void* address) {
  asm volatile("prefetchw (%0)" : : "r"(address));
}

// A memcpy that sanitizers do not check. A stack holds other functions' variables, which they would report.
SIGNAL_SAFE __attribute__((no_sanitize("address", "thread"))) inline void copy_unchecked(void* out,
                                                                                         uint64_t from,
                                                                                         size_t size) {
  asm volatile("rep movsb" : "+D"(out), "+S"(from), "+c"(size) : : "memory");
}

}  // namespace jitscope
