#pragma once

// A fast hash table for integer keys, such as addresses and ids.

#include <tsl/robin_map.h>

#include <cstdint>

namespace jitscope::analysis {

// Addresses share their low bits, which is all that the table would look at.
struct MixingHash {
  size_t operator()(uint64_t key) const {
    const uint64_t mixed = key * 0x9e3779b97f4a7c15;
    return mixed ^ mixed >> 32;
  }
};

// A flat hash table, so an insertion moves its values.
template <class Value>
using NumberMap = tsl::robin_map<uint64_t, Value, MixingHash>;

}  // namespace jitscope::analysis
