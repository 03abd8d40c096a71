#pragma once

#include <cstdint>

namespace jitscope::spidermonkey {

// The distance to the next function, from the index of the unwind tables; 0 if none starts at `start`.
uint64_t size_of_function(uint64_t start);

}  // namespace jitscope::spidermonkey
