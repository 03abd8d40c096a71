#pragma once

// Tells from an object's address whether it is in the young generation of G1, Parallel or Serial.

#include <cstdint>

#include "jvm/engine/vm_structs.h"

namespace jitscope::jvm {

class Generations {
 public:
  // The JVM must have made its heap.
  explicit Generations(VmStructs structs);

  bool are_known() const { return young_size_ != 0 || regions_ != 0; }
  bool is_young(uint64_t object) const;

 private:
  uint64_t young_start_ = 0;
  uint64_t young_size_ = 0;

  // G1 has a table of regions, each with a type.
  uint64_t regions_ = 0;
  uint32_t region_shift_ = 0;
  uint64_t type_offset_ = 0;
  uint64_t young_mask_ = 0;
};

}  // namespace jitscope::jvm
