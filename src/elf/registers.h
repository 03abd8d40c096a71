#pragma once

// The registers as an unwinder sees them, and the interface through which it reads memory.

#include <array>
#include <cstdint>
#include <optional>

#include "arch/register_numbers.h"
#include "arch/stack_frame.h"
#include "base/signal_safe.h"

namespace jitscope::elf {

// The register values that are known in one frame.
class SIGNAL_SAFE Registers {
 public:
  bool has(uint64_t number) const { return number < kRegisterCount && (known_ >> number & 1U) != 0; }
  bool has_all() const { return known_ == kSpIsBound - 1; }
  uint64_t operator[](uint64_t number) const { return values_[number]; }
  const uint64_t* data() const { return values_.data(); }

  // Returns the register plus `offset`, or nothing if the register is not known.
  std::optional<uint64_t> value(unsigned number, int64_t offset = 0) const {
    return has(number) ? std::optional(values_[number] + offset) : std::nullopt;
  }

  void set(unsigned number, uint64_t value) {
    values_[number] = value;
    known_ |= uint64_t{1} << number;
  }

  // Moves to the caller's frame. All other registers become unknown.
  void step(uint64_t pc, uint64_t sp, std::optional<uint64_t> fp) {
    known_ = 0;
    set(kPc, without_signature(pc));
    set(kSp, sp);
    if (fp) set(kFp, *fp);
  }

  // Where calls leave the return address in a register, a frame pointer may point anywhere into its frame.
  // Following it then gives only a lower bound for the caller's stack pointer. step() ends this state.
  void take_sp_as_bound() { known_ |= kHasLinkRegister ? kSpIsBound : 0; }
  bool is_sp_bound() const { return (known_ & kSpIsBound) != 0; }

 private:
  static constexpr uint64_t kSpIsBound = uint64_t{1} << kRegisterCount;

  std::array<uint64_t, kRegisterCount> values_{};
  uint64_t known_ = 0;
};

// Reads memory that may not be mapped. A read returns false instead of faulting.
class Memory {
 public:
  SIGNAL_SAFE virtual bool read(uint64_t address, void* out, size_t size) = 0;

  // For memory that no other thread can unmap while the walked thread is stopped.
  SIGNAL_SAFE virtual bool read_live(uint64_t address, void* out, size_t size) {
    return read(address, out, size);
  }

  SIGNAL_SAFE std::optional<uint64_t> word(uint64_t address) {
    uint64_t value = 0;
    return read(address, &value, sizeof value) ? std::optional(value) : std::nullopt;
  }

 protected:
  ~Memory() = default;
};

}  // namespace jitscope::elf
