#pragma once

// The instructions of an entry site that are the same in every process.

#include <jitscope/jitscope.h>

#include "arch/a64.h"

namespace jitscope::capture {

// The site's second instruction, and its distance to the last, which calls the stub.
constexpr a64::Instruction kKeepReturnAddress = a64::mov(a64::kIp1, a64::kLr);
constexpr uint64_t kKeepToCall = JITSCOPE_ENTRY_SITE_SIZE - 2 * a64::kSize;

}  // namespace jitscope::capture
