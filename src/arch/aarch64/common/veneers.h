#pragma once

// A direct branch reaches only 128 MiB. A "veneer" is a short piece of code within that reach, which can go
// on to any address. Any thread may make one, and none is ever freed.

#include <cstdint>
#include <functional>
#include <string>

#include "arch/a64.h"

namespace jitscope::runtimes {

// The machine code of a veneer, as it is being written.
class Veneer {
 public:
  explicit Veneer(uint64_t start) : start_(start) {}

  const std::string& code() const { return code_; }

  void add(a64::Instruction instruction);
  void load(unsigned number, uint64_t value);

  // It may change x16.
  void jump(uint64_t target);

  // Does what the instruction at `address` does there, and then goes on behind it. It may change x16.
  void relocate(uint64_t address);

 private:
  uint64_t here() const { return start_ + code_.size(); }

  uint64_t start_;
  std::string code_;
};

// Returns the address of what `write` has written, which is within reach of `address`; or 0.
uint64_t make_veneer(uint64_t address, const std::function<void(Veneer&)>& write);

}  // namespace jitscope::runtimes
