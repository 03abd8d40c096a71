#pragma once

// Single instructions that C++ cannot express. All are safe in a signal handler, and use no vector register.

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/signal_safe.h"

namespace jitscope {

// The generic timer. It counts at a fixed rate, which lies between 24 MHz and 1 GHz on common processors.
SIGNAL_SAFE [[gnu::always_inline]] inline uint64_t read_cycle_counter() {
  uint64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}

// Returns the stack pointer of the calling function.
SIGNAL_SAFE [[gnu::always_inline]] inline uint64_t stack_pointer() {
  uint64_t sp = 0;
  asm("mov %0, sp" : "=r"(sp));
  return sp;
}

// Adds to a value that only the calling thread writes. A load and a store would lose what a signal handler
// adds between them.
SIGNAL_SAFE inline void add_single_writer(std::atomic<uint64_t>& value, uint64_t amount) {
  value.fetch_add(amount, std::memory_order_relaxed);
}

// Prefetches the 256 bytes at `address`. GCC would drop a function that only called __builtin_prefetch.
SIGNAL_SAFE inline void prefetch_256_bytes(uintptr_t address) {
  asm volatile(".irp offset, 0, 64, 128, 192; prfm pldl1keep, [%0, \\offset]; .endr" : : "r"(address));
}

SIGNAL_SAFE inline void prefetch_for_write(const void* address) {
  asm volatile("prfm pstl1keep, [%0]" : : "r"(address));
}

// A memcpy that sanitizers do not check. A stack holds other functions' variables, which they would report.
SIGNAL_SAFE inline void copy_unchecked(void* out, uint64_t from, size_t size) {
  uint64_t value = 0;
  for (; size >= sizeof value; size -= sizeof value)
    asm volatile("ldr %0, [%1], 8; str %0, [%2], 8" : "=&r"(value), "+r"(from), "+r"(out) : : "memory");
  for (; size > 0; --size)
    asm volatile("ldrb %w0, [%1], 1; strb %w0, [%2], 1" : "=&r"(value), "+r"(from), "+r"(out) : : "memory");
}

}  // namespace jitscope
