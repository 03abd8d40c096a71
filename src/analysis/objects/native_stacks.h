#pragma once

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// Prepares the native blocks of a profile that has just been read:
// - It drops those that were allocated for jitscope.
// - It cuts the frames of allocators and containers off each stack.
// - It sets each type. That is the allocator's function, such as "operator new". If the block is attributed
// to
//   a managed function further out, it is the native function that called the allocator.
void prepare_native_blocks(Profile& profile);

}  // namespace jitscope::analysis
