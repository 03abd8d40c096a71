#pragma once

#include <cstdint>

namespace jitscope::capture {

// The SplitMix64 generator. Its state is one word, so each thread or sampler can have its own.
struct SplitMix {
  uint64_t state = 0;

  // From 0 to just below 1.
  double uniform() {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
  }
};

}  // namespace jitscope::capture
