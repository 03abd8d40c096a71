#pragma once

// Where a call leaves its return address, and how frame pointers are chained. A call puts the return address
// into the link register, x30. A function that makes calls of its own saves x29 and x30 side by side. That
// pair is its "frame record", and x29 points to it. The record may lie anywhere in the frame: GCC and Mono
// put it at the bottom, and V8 at the top. A "return slot" is the stack address that holds a function's
// return address.

#include <cstdint>

#include "arch/machine.h"
#include "base/signal_safe.h"

namespace jitscope {

constexpr bool kHasLinkRegister = true;

// What a call instruction subtracts from the stack pointer.
constexpr uint64_t kPushedByCall = 0;

// The least distance from a function's return slot up to its caller's stack pointer. It is exact for the
// slot in which the entry stub keeps the return address.
constexpr uint64_t kReturnSlotToCallerSp = kWord;

// The distance from a frame record up to its return slot.
constexpr uint64_t kFpToReturnSlot = kWord;

// The return slot of a function that was entered with `entry_sp`. `saved_fp` is as in jitscope_frame_rule,
// and is not 0.
constexpr uint64_t return_slot_of(uint64_t entry_sp, uint64_t saved_fp) {
  return entry_sp - saved_fp + kFpToReturnSlot;
}

// Code that is built with -mbranch-protection keeps a signature in the upper bits of its return address.
SIGNAL_SAFE inline uint64_t without_signature(uint64_t address) {
  // xpaclri does nothing on a processor that cannot sign.
  asm("mov x30, %0; hint #7; mov %0, x30" : "+r"(address) : : "x30");
  return address;
}

struct CallerRegisters {
  uint64_t pc;
  uint64_t sp;  // Only a lower bound.
  uint64_t fp;
};

// Returns the caller's registers as they will be after the return. `frame` is __builtin_frame_address(0).
inline CallerRegisters caller_of_frame(const void* frame) {
  const auto* record = static_cast<const uint64_t*>(frame);
  return {.pc = without_signature(record[1]), .sp = reinterpret_cast<uint64_t>(record + 2), .fp = record[0]};
}

}  // namespace jitscope
