#pragma once

// Compares two profiles function by function, and tests whether each difference exceeds sampling noise. The
// rows point into the profiles.

#include <array>
#include <cmath>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

struct Estimate {
  double value = 0;
  double variance = 0;  // 0 if it is exact.

  Estimate& operator+=(const Estimate& other) {
    value += other.value;
    variance += other.variance;
    return *this;
  }
};

// The amount of one sample.
Estimate estimate_of(const Measure& measure, uint64_t weight);

struct Change {
  Estimate before;
  Estimate after;
  double noise = 0;  // Sampling alone is unlikely to make a larger difference.

  double difference() const { return after.value - before.value; }
  bool is_real() const { return std::abs(difference()) > noise; }

  // Sets `noise`, corrected for `among` comparisons being made at once.
  void judge(size_t among);
};

// Numbers functions so that one has the same number in both profiles, although its line has moved or its file
// is in another folder.
class FunctionMatcher {
 public:
  FunctionMatcher(const Profile& before, const Profile& after);

  uint32_t before(FunctionId function) const { return numbers_[0][function]; }
  uint32_t after(FunctionId function) const { return numbers_[1][function]; }

 private:
  std::array<std::vector<uint32_t>, 2> numbers_;
};

enum class Compared { samples, calls, allocations };

struct ChangeRow {
  const Function* function = nullptr;
  std::string_view type;  // Of allocations.
  Change change;          // Of own weight, calls or bytes.
  // Before and after: self and total, or for allocations the count and nothing.
  std::array<std::array<double, 2>, 2> details{};
};

struct Comparison {
  Change total;
  std::vector<ChangeRow> rows;  // Real changes first, and then the largest.
};

Comparison compare(const Profile& before, const Profile& after, Compared what);

}  // namespace jitscope::analysis
