#pragma once

// Where a call leaves its return address, and how frame pointers are chained. A "return slot" is the stack
// address that holds a function's return address.

#include <cstdint>

#include "arch/machine.h"

namespace jitscope {

constexpr bool kHasLinkRegister = false;

// What a call instruction subtracts from the stack pointer.
constexpr uint64_t kPushedByCall = kWord;

// The distance from a function's return slot up to its caller's stack pointer.
constexpr uint64_t kReturnSlotToCallerSp = kWord;

// A frame pointer points to the saved frame pointer of the caller. This is the distance from there up to the
// return slot.
constexpr uint64_t kFpToReturnSlot = kWord;

// The return slot of a function that was entered with `entry_sp`. `saved_fp` is as in jitscope_frame_rule.
constexpr uint64_t return_slot_of(uint64_t entry_sp, uint64_t /*saved_fp*/) { return entry_sp; }

// Return addresses are not signed.
constexpr uint64_t without_signature(uint64_t address) { return address; }

struct CallerRegisters {
  uint64_t pc;
  uint64_t sp;
  uint64_t fp;
};

// Returns the caller's registers as they will be after the return. `frame` is __builtin_frame_address(0).
inline CallerRegisters caller_of_frame(const void* frame) {
  const auto* words = static_cast<const uint64_t*>(frame);
  return {.pc = words[1], .sp = reinterpret_cast<uint64_t>(words + 2), .fp = words[0]};
}

}  // namespace jitscope
