#pragma once

// Says when a cost is worth advice. `top` reads these limits, and the page gets them with its data.

#include <array>

#include "analysis/cpu/attribution.h"
#include "base/clock.h"

namespace jitscope::analysis::advice {

constexpr double kLeastFindingShare = 0.025;
constexpr size_t kLinesOfFinding = 3;
constexpr uint64_t kDeoptLoop = 4;  // On one thread.
constexpr Nanos kNoticeableStall = 50 * kMillisecond;

struct OnTier {
  std::string_view tier;
  double least_share;
  std::string_view text;
};

constexpr std::array kOnTiers = {
    OnTier{tier::kGc, 0.1, "garbage collection. Allocate less, or keep less alive"},
    OnTier{tier::kCompiler, 0.2, "compilation: the program is still warming up"},
    OnTier{tier::kSdk, 0.1,
           "the SDK's own work, such as reading the program's source, and none of the program's"}};

}  // namespace jitscope::analysis::advice
