#include "analysis/cpu/run_noise.h"

#include <algorithm>
#include <numbers>

namespace jitscope::analysis {
namespace {

// The chances of a false alarm. The rows divide theirs by size, which is a weighted Bonferroni correction.
constexpr double kRiskOfTotal = 0.01;
constexpr double kRiskOfRows = 0.04;
constexpr double kLeastRisk = 1e-9;

// Where `tail`, which falls from 1 to 0 between 0 and `limit`, has the value `probability`.
template <class Tail>
double invert_tail(Tail tail, double probability, double limit) {
  double low = 0;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + limit) / 2;
    (tail(middle) > probability ? low : limit) = middle;
  }
  return limit;
}

double normal_quantile(double probability) {
  return invert_tail([](double z) { return std::erfc(z / std::numbers::sqrt2); }, probability, 10);
}

Change mean_change(std::span<const Estimate> runs, size_t old_runs) {
  const auto mean = [](std::span<const Estimate> side) {
    Estimate sum;
    for (const Estimate& run : side) sum += run;
    const auto count = static_cast<double>(side.size());
    return Estimate{sum.value / count, sum.variance / (count * count)};
  };
  return {mean(runs.first(old_runs)), mean(runs.subspan(old_runs))};
}

// For Student's t-test, with the variance pooled.
double spread_error(std::span<const Estimate> runs, size_t old_runs, const Change& means) {
  double squares = 0;
  for (size_t i = 0; i < runs.size(); ++i)
    squares += std::pow(runs[i].value - (i < old_runs ? means.before : means.after).value, 2);
  const size_t degrees = runs.size() - 2;
  const double weights =
      1.0 / static_cast<double>(old_runs) + 1.0 / static_cast<double>(runs.size() - old_runs);
  return std::sqrt(squares / static_cast<double>(degrees) * weights);
}

double sampling_error(const Change& change) {
  return std::sqrt(change.before.variance + change.after.variance);
}

}  // namespace

double student_quantile(double probability, size_t degrees) {
  // For whole degrees of freedom, the distribution is a finite series in the angle atan(t / √degrees).
  const auto tail = [degrees](double angle) {
    const bool is_odd = degrees % 2 == 1;
    const double cosine = std::cos(angle);
    double term = is_odd ? cosine : 1;
    double sum = 0;
    for (size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
      sum += term;
      term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
    }
    return 1 - (is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum);
  };
  return std::sqrt(static_cast<double>(degrees)) *
         std::tan(invert_tail(tail, probability, std::numbers::pi / 2));
}

NoiseFactors noise_factors(size_t runs, double share) {
  if (runs == 2) return {0, deviations_among(1 / share)};
  const double risk = std::max(kRiskOfRows * share, kLeastRisk);
  return {student_quantile(risk, runs - 2), normal_quantile(risk)};
}

Change judge_total(std::span<const Estimate> runs, size_t old_runs) {
  Change change = mean_change(runs, old_runs);
  if (runs.size() == 2) {
    change.judge(1);
  } else {
    // The spread includes the sampling error, but a few runs of few samples can agree by chance.
    change.noise =
        std::max(student_quantile(kRiskOfTotal, runs.size() - 2) * spread_error(runs, old_runs, change),
                 sampling_error(change));
  }
  return change;
}

Change judge_row(std::span<const Estimate> runs, size_t old_runs, size_t rows, double share) {
  Change change = mean_change(runs, old_runs);
  if (runs.size() == 2) {
    change.judge(rows);
  } else {
    const NoiseFactors factors = noise_factors(runs.size(), share);
    change.noise = std::max(factors.spread * spread_error(runs, old_runs, change),
                            factors.sampling * sampling_error(change));
  }
  return change;
}

}  // namespace jitscope::analysis
