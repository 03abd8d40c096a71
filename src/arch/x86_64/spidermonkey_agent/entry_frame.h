#pragma once

// The frame through which native code enters generated code in SpiderMonkey 102. These are offsets from the
// lowest of the registers that it saves.

#include <cstdint>

#include "arch/machine.h"

namespace jitscope::spidermonkey {

constexpr uint64_t kEntryReturnSlot = 7 * kWord;
constexpr uint64_t kEntryFpSlot = 6 * kWord;
constexpr uint64_t kEntrySize = 8 * kWord;

}  // namespace jitscope::spidermonkey
