#pragma once

// Tells V8's young objects from its old ones, by the flags of their heap page.

#include "v8/engine/heap.h"

namespace jitscope::v8 {

// Finds those flags, given an array that has just been made. Returns false if it cannot.
bool find_page_flags(Object array);

// For the start of an object, after find_page_flags().
bool is_young(uint64_t address);

}  // namespace jitscope::v8
