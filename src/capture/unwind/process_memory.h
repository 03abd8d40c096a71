#pragma once

// Reads this process's memory from a signal handler, without faulting on a bad address.

#include <array>
#include <cstdint>

#include "elf/registers.h"

namespace jitscope::capture {

struct AddressRange {
  uint64_t start = 0;
  uint64_t end = 0;
};

// Loads a word that sanitizers do not check. A stack holds other functions' variables, which they would
// report.
__attribute__((no_sanitize("address", "thread", "undefined"))) inline uint64_t load_unchecked(
    uint64_t address) {
  return *reinterpret_cast<const volatile uint64_t*>(address);
}

// Never faults. Returns false unless all of the range could be read.
SIGNAL_SAFE bool copy_through_kernel(uint64_t address, void* out, size_t size);

// Reads this process's memory during one stack walk, and never faults. A range that is known to be mapped
// is read directly, and anything else through the kernel, a line at a time.
class SIGNAL_SAFE ProcessMemory final : public elf::Memory {
 public:
  explicit ProcessMemory(AddressRange mapped = {}) : mapped_(mapped) {}

  bool read(uint64_t address, void* out, size_t size) override;
  bool read_live(uint64_t address, void* out, size_t size) override;

 private:
  static constexpr uint64_t kLineSize = 512;
  static constexpr uint64_t kNoLine = 1;

  AddressRange mapped_;
  uint64_t line_address_ = kNoLine;
  std::array<char, kLineSize> line_;
  std::array<uint64_t, 16> readable_pages_{};  // Each plus one.
};

SIGNAL_SAFE uint64_t top_of_main_stack();

// Finds the part of the calling thread's own stack that is known to be mapped. It is empty while the
// thread runs on another stack, such as a coroutine's, which could be freed at any time.
class SIGNAL_SAFE OwnStack {
 public:
  AddressRange mapped_from(uint64_t sp);

 private:
  AddressRange checked_;
};

}  // namespace jitscope::capture
