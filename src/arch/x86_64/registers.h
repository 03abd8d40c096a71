#pragma once

// The registers as an unwinder sees them, and the interface through which it reads memory.

#include <array>
#include <cstdint>
#include <optional>

#include "base/signal_safe.h"

namespace jitscope::elf {

// DWARF's numbers for x86-64.
constexpr unsigned kFp = 6;
constexpr unsigned kSp = 7;
constexpr unsigned kPc = 16;
constexpr unsigned kRegisterCount = 17;

// The column of an unwind table that has the return address.
constexpr unsigned kReturnAddressColumn = kPc;

// The register values that are known in one frame.
class SIGNAL_SAFE Registers {
 public:
  bool has(uint64_t number) const { return number < kRegisterCount && (known_ >> number & 1U) != 0; }
  bool has_all() const { return known_ == (1U << kRegisterCount) - 1; }
  uint64_t operator[](uint64_t number) const { return values_[number]; }
  const uint64_t* data() const { return values_.data(); }

  // Returns the register plus `offset`, or nothing if the register is not known.
  std::optional<uint64_t> value(unsigned number, int64_t offset = 0) const {
    return has(number) ? std::optional(values_[number] + offset) : std::nullopt;
  }

  void set(unsigned number, uint64_t value) {
    values_[number] = value;
    known_ |= 1U << number;
  }

  // Moves to the caller's frame. All other registers become unknown.
  void step(uint64_t pc, uint64_t sp, std::optional<uint64_t> fp) {
    known_ = 0;
    set(kPc, pc);
    set(kSp, sp);
    if (fp) set(kFp, *fp);
  }

 private:
  std::array<uint64_t, kRegisterCount> values_{};
  uint32_t known_ = 0;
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
