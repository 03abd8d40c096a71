#pragma once

// Finds functions in a stripped binary by their machine code. Each architecture implements this in
// src/arch/<architecture>/deno/.

#include <span>
#include <string_view>
#include <vector>

#include "common/executable.h"

namespace jitscope::deno {

// Describes a function from its first byte on. The pattern has these words, with spaces between them:
//
//   48 89 e5   Bytes that must be there.
//   ....       Four bytes that the linker decides.
//   @1a0       Continues at this offset.
//   =          The function's own address is a result.
//   ->         Four bytes of a distance, as in a call. The address that they lead to is a result.
struct Signature {
  const char* name;
  std::string_view pattern;
  std::vector<void*> results;  // The pointers to set, in the pattern's order.
};

// Sets the results and returns null, if exactly one function matches each signature. Otherwise it returns the
// name of one for which that is not so.
const char* find_signatures(const runtimes::Segment& code, std::span<const Signature> signatures);

}  // namespace jitscope::deno
