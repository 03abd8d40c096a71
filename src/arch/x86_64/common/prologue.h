#pragma once

// Moves the first instructions of a function elsewhere, to make room for a patch. It knows only the
// instructions that compilers put there. Every Node process is patched, and this spares it loading Zydis.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace jitscope::runtimes {

struct MovedPrologue {
  size_t original_size = 0;
  std::string code;  // It does the same at any address.
};

// The whole instructions that cover `least` bytes, or nothing if one of them is of another kind. With
// `moves_branches` they may include returns, and direct jumps and calls that leave those bytes.
std::optional<MovedPrologue> move_prologue(const uint8_t* function, size_t least,
                                           bool moves_branches = false);

// A jump that reaches any address, and changes no register.
std::string jump_to(uint64_t target);

}  // namespace jitscope::runtimes
