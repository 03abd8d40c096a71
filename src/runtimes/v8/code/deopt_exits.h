#pragma once

// Reads the deoptimization exits at the end of optimized code. There is one for each check that can fail, and
// one for each call that can return to invalidated code. V8 keeps the source position and the reason of each.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "v8/engine/heap.h"

namespace jitscope::v8 {

struct DeoptExit {
  uint64_t offset = 0;  // Where the exit starts in the code.
  int32_t script_position = -1;
  uint32_t inlined_call = 0;
  std::optional<uint8_t> reason;
};

// In the order of their offsets.
std::vector<DeoptExit> read_deopt_exits(const Heap& heap, Object code);

struct ExitUse {
  uint64_t end = 0;  // Of the jump or the call.
  const DeoptExit* exit = nullptr;
};

// The checks and calls in Maglev code that lead to `exits`, in the order of their offsets.
std::vector<ExitUse> find_exit_uses(std::span<const DeoptExit> exits, uint64_t start, uint64_t size);

}  // namespace jitscope::v8
