#pragma once

// Recognises the instructions by which trace/engine_functions.cpp follows the calls in libmozjs.

#include <cstddef>
#include <cstdint>

#include "arch/common/direct_calls.h"

namespace jitscope::spidermonkey {

constexpr size_t kLongestInstruction = 15;

inline bool is_direct_call(const uint8_t* code) { return *code == runtimes::kCallOpcode; }
inline bool is_direct_jump(const uint8_t* code) { return *code == 0xe9; }
inline bool is_return(const uint8_t* code) { return *code == 0xc3; }

// A library may call its own exported functions through its procedure linkage table.
inline const uint8_t* behind_linkage_table(const uint8_t* code) {
  constexpr size_t kJumpSize = 6;  // jmp [rip + SLOT]
  return code[0] == 0xff && code[1] == 0x25
             ? *reinterpret_cast<const uint8_t* const*>(runtimes::target_of(code, kJumpSize))
             : code;
}

}  // namespace jitscope::spidermonkey
