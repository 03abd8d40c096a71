#pragma once

// Totals over all processes of a recording, for the summary that the user sees at its end.

#include <cstdint>

#include "base/units.h"
#include "symbols/glob_matches.h"

namespace jitscope::recorder {

struct Tally {
  uint32_t processes = 0;
  uint32_t agents = 0;  // Processes that loaded one of our agents.
  uint64_t samples = 0;
  Nanos sampled_time = 0;
  uint64_t calls = 0;
  symbols::GlobMatches globs;
  uint64_t allocations = 0;
  uint64_t blocks = 0;  // Sampled from malloc.
  uint64_t snapshots = 0;
  uint32_t traces = 0;
  uint64_t lost = 0;
  bool complete = true;
};

}  // namespace jitscope::recorder
