#pragma once

// The private structures of the engine that the agent reads, in each version. The offsets are those of
// Debian's builds. check_layout() tests them in the process.

#include <js-config.h>
#include <pthread.h>

#include <cstdint>

#include "arch/spidermonkey_agent/entry_frame.h"

namespace jitscope::spidermonkey {

#if MOZJS_MAJOR_VERSION < 128

// The header of a JIT frame. `address` is the header's own address.
struct FrameHead {
  uint64_t return_address;
  uint64_t descriptor;

  enum CallerType {
    kIon = 0,
    kBaseline = 1,
    kBaselineStub = 2,
    kNative = 3,
    kArgumentsRectifier = 4,
    kIonCache = 5
  };
  uint64_t caller_type() const { return descriptor & 0xf; }
  uint64_t caller(uint64_t address) const {
    return address + (descriptor >> 4 & 7) * sizeof(void*) + (descriptor >> 8);
  }

  // Where the return address of the native caller is, above the registers that it had saved.
  uint64_t native_return_slot(uint64_t address) const { return caller(address) + kEntryReturnSlot; }

  // From that slot: where the caller's frame pointer is saved, and the stack pointer that the caller has.
  static uint64_t native_fp_slot(uint64_t return_slot) {
    return return_slot - kEntryReturnSlot + kEntryFpSlot;
  }
  static uint64_t native_sp(uint64_t return_slot) { return return_slot - kEntryReturnSlot + kEntrySize; }
};

// Whether the caller is the engine's own, and only passes the call on.
inline bool is_called_by_adapter(const FrameHead& head) {
  return head.caller_type() == FrameHead::kArgumentsRectifier;
}

#else

// The header of a JIT frame, at which its frame pointer points. `address` is the header's own address.
struct FrameHead {
  uint64_t caller_fp;
  uint64_t return_address;
  uint64_t descriptor;

  enum CallerType {
    kIon = 0,
    kBaseline = 1,
    kBaselineStub = 2,
    kNative = 3,
    kInterpreterEntry = 4,
    kArgumentsRectifier = 5,
    kIonCache = 6,
    kTrampoline = MOZJS_MAJOR_VERSION < 140 ? 11 : 10,  // A builtin such as Array.prototype.sort.
  };
  uint64_t caller_type() const { return descriptor & 0xf; }
  uint64_t caller(uint64_t /*address*/) const { return caller_fp; }

  // The code through which native code enters has a usual frame.
  uint64_t native_return_slot(uint64_t /*address*/) const { return caller_fp + sizeof(void*); }
  static uint64_t native_fp_slot(uint64_t return_slot) { return return_slot - sizeof(void*); }
  static uint64_t native_sp(uint64_t return_slot) { return return_slot + sizeof(void*); }
};

inline bool is_called_by_adapter(const FrameHead& head) {
  const uint64_t type = head.caller_type();
  return type == FrameHead::kInterpreterEntry || type == FrameHead::kArgumentsRectifier ||
         type == FrameHead::kTrampoline;
}

#endif

namespace offset {

constexpr int choose(int in_102, int in_128, int in_140) {
  return MOZJS_MAJOR_VERSION == 102 ? in_102 : MOZJS_MAJOR_VERSION == 128 ? in_128 : in_140;
}

constexpr int kContextRuntime = choose(0xc8, 0xd0, 0xd8);
constexpr int kContextActivation = choose(0x138, 0x100, 0x108);  // The innermost run of generated code.
constexpr int kActivationPrevious = 0x18;
constexpr int kActivationFrame = 0xd0;
constexpr int kActivationCallSite = 0xd8;
constexpr int kFrameCallee = sizeof(FrameHead);
constexpr int kFunctionScript = 0x28;
constexpr int kScriptJitScript = 8;
constexpr int kJitScriptLabel = choose(0x60, 0x18, 0x18);
// A mutex comes before it, whose size depends on the architecture.
constexpr int kRuntimeJit = choose(0x4c0 + sizeof(pthread_mutex_t), 0x520, 0x5b8);
constexpr int kJitCodeTable = choose(0x200, 0x228, 0x230);
constexpr int kCodeTableRoot = choose(0x70, 0x78, 0x80);

// These are for lines, which version 102 does not give.
constexpr int kBaselineFrameFields = -0x48;  // Its values lie below.
constexpr int kJitScriptBaseline = 0x28;
constexpr int kBaselineCalls = 0x20;  // The start and the end of that table, as two 32-bit offsets.

}  // namespace offset

}  // namespace jitscope::spidermonkey
