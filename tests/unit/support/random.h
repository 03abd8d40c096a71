#pragma once

#include <cstdint>
#include <random>

namespace jitscope::testing {

// Seeded, so that a failure can be repeated.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t any() { return engine_(); }
  uint64_t below(uint64_t limit) { return engine_() % limit; }
  bool one_in(uint64_t count) { return below(count) == 0; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace jitscope::testing
