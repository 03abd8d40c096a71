#pragma once

// Decodes machine instructions, mostly for call tracing. On x86-64 the decoder's library is loaded at the
// first use, and its symbols are hidden from the program. These functions are thread-safe.

#include <cstdint>
#include <optional>
#include <span>

namespace jitscope::runtimes {

struct Instruction {
  size_t size = 0;
  bool is_relative = false;         // To its own address, so it cannot be copied elsewhere.
  const uint8_t* target = nullptr;  // Of a direct jump or call.
  bool may_branch = false;          // It is a jump, a call or a return.
};

// Why decode() cannot work, or null.
const char* why_no_decoder();

// The first instruction, if it is valid.
std::optional<Instruction> decode(std::span<const uint8_t> code);

// The size of the whole instructions that cover `least` bytes, if they would do the same at another address.
std::optional<size_t> movable_size(std::span<const uint8_t> code, size_t least);

}  // namespace jitscope::runtimes
