#pragma once

#include "v8/engine/heap.h"

namespace jitscope::v8 {

// Finds the constructor of the objects that have this map (V8's hidden class). Returns the address of its
// SharedFunctionInfo, or 0. `map` comes from machine code, so it may be any number.
uint64_t constructor_of_map(const Layout& layout, Tagged map);

}  // namespace jitscope::v8
