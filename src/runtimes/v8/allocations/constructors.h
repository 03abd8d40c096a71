#pragma once

#include "v8/engine/heap.h"

namespace jitscope::v8 {

// The address of the SharedFunctionInfo that constructs objects of this map, or 0. `map` comes from machine
// code, and may be any number.
uint64_t constructor_of_map(const Layout& layout, Tagged map);

}  // namespace jitscope::v8
