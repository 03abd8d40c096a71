#include "elf/dwarf_expression.h"

#include <array>

namespace jitscope::elf {
namespace {

enum Operation : uint8_t {
  kDeref = 0x06,
  kConst1u = 0x08,
  kConst1s = 0x09,
  kConst2u = 0x0a,
  kConst4s = 0x0d,
  kConstu = 0x10,
  kConsts = 0x11,
  kDrop = 0x13,
  kAnd = 0x1a,
  kMinus = 0x1c,
  kMul = 0x1e,
  kPlus = 0x22,
  kPlusUconst = 0x23,
  kShl = 0x24,
  kGe = 0x2a,
  kLit0 = 0x30,
  kBreg0 = 0x70,
};

class Machine {
 public:
  Machine(const Registers& registers, Memory& memory) : registers_(registers), memory_(memory) {}

  bool ok() const { return ok_; }

  void push(std::optional<uint64_t> value) {
    ok_ = ok_ && value && depth_ < stack_.size();
    if (ok_) stack_[depth_++] = *value;
  }

  uint64_t pop() {
    ok_ = ok_ && depth_ > 0;
    return ok_ ? stack_[--depth_] : 0;
  }

  void step(ByteCursor& code) {
    const unsigned operation = code.byte();
    if (operation - kLit0 < 32) return push(operation - kLit0);
    if (const unsigned number = operation - kBreg0; number < 32) {
      return push(registers_.has(number) ? std::optional(registers_[number] + code.sleb()) : std::nullopt);
    }
    switch (operation) {
      case kDeref: return push(memory_.word(pop()));
      case kConst1u: return push(code.byte());
      case kConst1s: return push(code.fixed<int8_t>());
      case kConst2u: return push(code.fixed<uint16_t>());
      case kConst4s: return push(code.fixed<int32_t>());
      case kConstu: return push(code.uleb());
      case kConsts: return push(code.sleb());
      case kDrop: pop(); return;
      case kPlusUconst: return push(pop() + code.uleb());
      default: return push(binary(operation));
    }
  }

 private:
  std::optional<uint64_t> binary(unsigned operation) {
    const uint64_t right = pop();
    const uint64_t left = pop();
    switch (operation) {
      case kAnd: return left & right;
      case kMinus: return left - right;
      case kMul: return left * right;
      case kPlus: return left + right;
      case kShl: return right < 64 ? left << right : 0;
      case kGe: return static_cast<int64_t>(left) >= static_cast<int64_t>(right) ? 1 : 0;
      default: return std::nullopt;
    }
  }

  const Registers& registers_;
  Memory& memory_;
  std::array<uint64_t, 8> stack_{};
  size_t depth_ = 0;
  bool ok_ = true;
};

}  // namespace

std::optional<uint64_t> evaluate(ByteCursor expression, const Registers& registers, Memory& memory,
                                 std::optional<uint64_t> initial) {
  Machine machine(registers, memory);
  if (initial) machine.push(initial);
  while (!expression.done() && machine.ok()) machine.step(expression);
  const uint64_t result = machine.pop();
  return machine.ok() && expression.ok() ? std::optional(result) : std::nullopt;
}

}  // namespace jitscope::elf
