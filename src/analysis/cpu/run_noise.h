#pragma once

// Estimates how far the means of two sets of runs can differ by chance.

#include <span>

#include "analysis/cpu/comparison.h"

namespace jitscope::analysis {

// The t that Student's distribution exceeds, in either direction, with this probability.
double student_quantile(double probability, size_t degrees);

// Each gives the means of the two sides, and their noise. The old runs come first. Two runs have only their
// sampling error to go by. More runs also have their spread, and chance then makes the total or any row look
// real in under 1 comparison of 20.
Change judge_total(std::span<const Estimate> runs, size_t old_runs);
// `share` is the row's part of the sum of all `rows`, over all runs.
Change judge_row(std::span<const Estimate> runs, size_t old_runs, size_t rows, double share);

// The noise is the larger of two multiples: of the standard error that the runs' spread gives, and of the
// sampling error. This has them for a part that gets `share` of the risk of a false alarm.
struct NoiseFactors {
  double spread = 0;
  double sampling = 0;
};
NoiseFactors noise_factors(size_t runs, double share);

}  // namespace jitscope::analysis
