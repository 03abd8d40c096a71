#pragma once

// Counts compiles, deopts, moves and evictions, in total and by function. The result borrows text from the
// profile.

#include <map>
#include <string_view>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

struct DeoptSite {
  FrameId frame = 0;
  format::DeoptKind kind = format::DeoptKind::eager;
  std::string_view reason;
  uint64_t count = 0;
};

// Each process and each isolate compiles and deoptimizes its own copy of a function, so only what happens on
// one thread is a repeat.
struct Spread {
  uint64_t threads = 0;
  uint64_t most = 0;  // On one of them.
  ThreadId busiest = 0;
};

struct JitRow {
  FunctionId function = 0;
  uint64_t loads = 0;
  uint64_t deopts = 0;
  Spread load_spread;
  Spread deopt_spread;
  uint64_t largest = 0;                        // The bytes of its largest code.
  std::map<std::string_view, uint64_t> tiers;  // Loads by tier.
  std::vector<DeoptSite> sites;                // Most frequent first.
};

struct TierTotal {
  uint64_t loads = 0;
  uint64_t bytes = 0;
};

struct JitSummary {
  uint64_t loads = 0;     // Compiled during the recording.
  uint64_t inferred = 0;  // Those of them that are known only from samples, so that there were more.
  uint64_t existing = 0;  // Already there when it began.
  uint64_t moves = 0;
  uint64_t unknown_moves = 0;  // Of code that was never announced.
  uint64_t evictions = 0;      // Code whose address was reused.
  uint64_t deopts = 0;
  uint64_t tier_up_exits = 0;
  std::map<std::string_view, TierTotal> tiers;
  std::vector<JitRow>
      rows;  // By the most deopts on one thread, then deopts and loads; of an imported file, by size.
};

JitSummary summarize_jit(const Profile& profile);

// The commonest cause on the thread that deoptimized the function most often, which must have happened.
DeoptSite main_cause(const Profile& profile, const JitRow& row);

}  // namespace jitscope::analysis
