#pragma once

// V8's compilers put rare paths behind the rest of a function's code, often without a source position. Every
// sampled allocation takes such a path, and would get the position of whatever code precedes it. These
// functions find the instruction in the main code that each path belongs to.

#include <cstdint>
#include <span>
#include <vector>

namespace jitscope::v8 {

struct SlowPath {
  uint32_t start = 0;
  uint32_t origin = 0;  // The instruction whose position it takes. That may be in another slow path.
  uint64_t map = 0;     // The map of the allocated object, if it is a constant in nearby code.

  bool operator==(const SlowPath&) const = default;
};

// In Maglev code, all paths that start after `last_node`. Each origin comes before its start.
std::vector<SlowPath> find_maglev_slow_paths(std::span<const uint8_t> code, uint32_t last_node);

// In TurboFan code, those of inline allocations. The origin is the first store to the object.
std::vector<SlowPath> find_allocation_slow_paths(std::span<const uint8_t> code);

}  // namespace jitscope::v8
