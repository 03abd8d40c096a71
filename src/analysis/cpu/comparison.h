#pragma once

// Compares the old and the new runs of a program row by row, and tests whether each difference exceeds noise.

#include <array>
#include <cmath>

#include "analysis/model/code_groups.h"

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
// The bytes that one sampled object stands for.
Estimate estimate_of(const Profile& profile, const Allocation& object);

// The noise in standard deviations, when `among` comparisons are made at once.
double deviations_among(double among);

struct Change {
  Estimate before;
  Estimate after;
  double noise = 0;  // Chance is unlikely to make a larger difference.

  double difference() const { return after.value - before.value; }
  bool is_real() const { return std::abs(difference()) > noise; }

  // Sets `noise` from the sampling error alone, corrected for `among` comparisons being made at once.
  void judge(size_t among);
};

// The profiles to compare. Each side has at least one.
struct Runs {
  std::span<const Profile> all;  // The old ones come first.
  size_t old_count = 1;
};

// Numbers functions so that one has the same number in all runs, although its line has moved or its file is
// in another folder.
class FunctionMatcher {
 public:
  explicit FunctionMatcher(const Runs& runs);

  uint32_t number_of(size_t run, FunctionId function) const { return numbers_[run][function]; }

 private:
  std::vector<std::vector<uint32_t>> numbers_;
};

enum class Compared { samples, calls, allocations };

// Each amount is the mean of a side's runs.
struct ChangeRow {
  Function function;  // Or a group; see group_of.
  std::string type;   // Of allocations.
  Change change;      // Of own weight, calls or bytes.
  // Before and after: self and total, or for allocations the count and nothing.
  std::array<std::array<double, 2>, 2> details{};
};

struct Comparison {
  Change total;
  std::vector<ChangeRow> rows;  // Real changes first, and then the largest.
};

Comparison compare(const Runs& runs, Compared what, GroupBy by = GroupBy::function);

}  // namespace jitscope::analysis
