#pragma once

// What the adapter reads from the machine code of V8 itself, and from the code that V8 generates.
// Each architecture implements this in src/arch/<architecture>/v8/.

#include <cstdint>
#include <span>
#include <vector>

namespace jitscope::v8 {

// Offsets in the code.
struct ForwardJump {
  uint64_t end = 0;
  uint64_t target = 0;
};

// The long jumps in `code` that land behind it, at an offset of up to `limit`, in order. Other bytes can look
// like such a jump, so the caller must know which targets are real.
std::vector<ForwardJump> find_jumps_behind(std::span<const uint8_t> code, uint64_t limit);

// The size of the conditional jump with which a check leaves for its deopt exit.
uint64_t size_of_exit_jump();

// The return address of the function's first direct call to `callee`, or 0.
uint64_t end_of_first_call(std::span<const uint8_t> function, const void* callee);

// Whether the function's first use of this offset loads a field from it.
bool loads_field(std::span<const uint8_t> function, uint32_t offset);

// For a method that only compares a field of `this` with null: that field's offset, or 0.
int32_t offset_of_tested_field(const void* method);

// For a method that only calls a method of one of its members: that member's offset, or 0.
int32_t offset_of_forwarded_member(const void* method);

// For a function that begins by loading a pointer from its first argument: that field's offset, or 0.
int32_t offset_of_first_field(const void* function);

}  // namespace jitscope::v8
