#pragma once

// Reads unwind rules from .eh_frame in memory, and is safe in a signal handler. libunwind and libgcc take
// locks and restore every register. A sampler needs only the return address, the stack pointer and the frame
// pointer, in a form that it can cache.

#include <cstdint>
#include <optional>

#include "elf/segments.h"

namespace jitscope::elf {

// Says where to find one of the caller's values.
struct Location {
  enum class Kind : uint8_t { unchanged, undefined, at_cfa, in_register, expression };

  Kind kind = Kind::unchanged;
  uint8_t base = 0;                     // The register, for in_register.
  int32_t offset = 0;                   // Or the size of the expression.
  const uint8_t* expression = nullptr;  // Gives the CFA itself, or the address of any other value.
};

// How to get from one instruction to its caller.
struct UnwindRule {
  bool found = false;
  bool signal_frame = false;
  uint16_t saved_size = 0;  // Bytes below the CFA that hold the return address and saved registers.
  uint64_t function_start = 0;
  Location cfa;  // The canonical frame address: the caller's stack pointer.
  Location fp;
  Location return_address;
};

// Reads nothing outside `segments`.
SIGNAL_SAFE UnwindRule find_unwind_rule(const Segments& segments, uint64_t eh_frame_hdr, uint64_t pc);

// The simpler form that most rules have. The fields are as in jitscope_frame_rule.
struct PlainRule {
  bool uses_fp = false;
  uint32_t return_address = 0;
  uint32_t saved_fp = 0;
};

SIGNAL_SAFE std::optional<PlainRule> plain_form(const UnwindRule& rule);

}  // namespace jitscope::elf
