#pragma once

// Recognises the instructions by which trace/engine_functions.cpp follows the calls in libmozjs.

#include <cstddef>
#include <cstdint>

#include "arch/a64_operands.h"

namespace jitscope::spidermonkey {

constexpr size_t kLongestInstruction = a64::kSize;

inline bool is_direct_call(const uint8_t* code) { return a64::is_bl(a64::read({code, a64::kSize}, 0)); }
inline bool is_direct_jump(const uint8_t* code) { return a64::is_b(a64::read({code, a64::kSize}, 0)); }
inline bool is_return(const uint8_t* code) { return a64::is_ret(a64::read({code, a64::kSize}, 0)); }

// Version 102, the only one for arm64, calls its own exported functions directly.
inline const uint8_t* behind_linkage_table(const uint8_t* code) { return code; }

}  // namespace jitscope::spidermonkey
