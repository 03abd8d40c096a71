#pragma once

// What depends on HotSpot's registers and instructions. Each architecture implements it in
// src/arch/<architecture>/jvm/. The functions for frames are safe in a signal handler.

#include <optional>
#include <span>
#include <vector>

#include "arch/stack_frame.h"
#include "jvm/engine/code_cache.h"

namespace jitscope::jvm {

struct Frame {
  Reader reader;
  CallerRegisters at;
  const uint64_t* registers = nullptr;  // Null unless it was interrupted.
};

using Caller = std::optional<CallerRegisters>;

struct InterpretedFrame {
  uint64_t method = 0;  // It may be anything if the frame was interrupted.
  uint64_t bytecode = 0;
  Caller caller;
};

// False for a version of Java that is supported only on other architectures.
bool knows_frames_of(int major);

InterpretedFrame read_interpreted(const Frame& frame);
Caller caller_of_method(const Frame& frame, const Blob& blob);
Caller caller_of_stub(const Frame& frame, const Blob& blob);

// For the outermost frame that a virtual thread has on the stack of its carrier thread.
Caller caller_of_continuation(const Frame& frame);

// These look at the instruction that ends at `pc`, which must be in a blob.
bool follows_call(uint64_t pc);
uint64_t direct_callee(uint64_t pc);  // 0 if it is not a direct call.

// The frame from which a JavaThread has called into the JVM.
Frame last_frame_of(uint64_t thread);

// Where the calls in a stub lead, in order. It does not decode the stub, so it also lists other numbers.
std::vector<uint64_t> possible_callees(std::span<const uint8_t> code);

}  // namespace jitscope::jvm
