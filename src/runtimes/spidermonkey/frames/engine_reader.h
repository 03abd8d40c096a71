#pragma once

// Follows the engine's private structures. All of this is safe in a signal handler.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <cstring>
#include <span>

#include "spidermonkey/frames/jit_frames.h"

namespace jitscope::spidermonkey {

class EngineReader {
 public:
  // Reads through `stack`. What cannot be read is 0, from which every further step is 0 too.
  explicit EngineReader(const jitscope_stack& stack) : stack_(&stack) {}

  // Reads directly, which is only for the calling thread's own context, and a layout that is_layout_known().
  EngineReader() = default;

  template <class Value = uint64_t>
  Value at(uint64_t address) const {
    Value value{};
    if (stack_ != nullptr) return stack_->read(stack_, address, &value, sizeof value) != 0 ? value : Value{};
    std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
    return value;
  }

  uint64_t script_of(uint64_t frame) const;

  // These are 0 for a script that has no generated code.
  uint64_t jit_script_of(uint64_t script) const;
  uint64_t label_of(uint64_t script) const;

 private:
  const jitscope_stack* stack_ = nullptr;
};

// The self-check: compares what we read of the calling thread with the `frames` that the engine's iterator
// gave. After one agreement, the layout is known. If the first few checks all disagree, it is wrong.
void check_layout(const jitscope_stack& stack, std::span<const JitFrames::Frame> frames);
bool is_layout_known();
bool is_layout_wrong();

}  // namespace jitscope::spidermonkey
