#pragma once

// The instructions of a stack machine with one accumulator. Each architecture has a back end that turns them
// into machine code.

#include <memory>

#include "compiler.h"

namespace tiny {

class Assembler {
 public:
  using Label = size_t;

  static std::unique_ptr<Assembler> create();
  virtual ~Assembler() = default;

  virtual uint32_t size() const = 0;
  virtual std::vector<uint8_t> finish() = 0;

  // Leaves `room` bytes free, builds the frame, and notes that the function was called.
  virtual void begin_function(size_t room) = 0;
  // Returns the accumulator.
  virtual void end_function() = 0;

  virtual void bind(Label label) = 0;
  virtual void jump(Label label) = 0;
  virtual void jump_if_zero(Label label) = 0;

  // Offsets count from the Frame.
  virtual void load_number(uint64_t number) = 0;
  virtual void load(int offset) = 0;
  virtual void store(int offset) = 0;
  virtual void push() = 0;

  // Pops the left operand. The right one is the accumulator.
  virtual void apply(const std::string& operation) = 0;
  // Pops the arguments.
  virtual void call(const Function& callee) = 0;
};

}  // namespace tiny
