#pragma once

#include <cstdint>

namespace jitscope::spidermonkey {

// The private header of a JIT frame in SpiderMonkey 102 on x86-64. `address` is the header's own address.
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
  uint64_t native_return_slot(uint64_t address) const { return caller(address) + 7 * sizeof(void*); }

  // From that slot: where the caller's frame pointer is saved, and the stack pointer that the caller has.
  static uint64_t native_fp_slot(uint64_t return_slot) { return return_slot - sizeof(void*); }
  static uint64_t native_sp(uint64_t return_slot) { return return_slot + sizeof(void*); }
};

}  // namespace jitscope::spidermonkey
