#pragma once

// Adds up the traced calls of a profile by function, with callers, callees and percentiles of duration.

#include <optional>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// The calls between a function and one of its callers or callees.
struct CallLink {
  std::optional<FunctionId> function;  // None for callers that are not traced.
  uint64_t calls = 0;
  Nanos total = 0;
};

// The durations of the calls that have ended. The percentiles are accurate to within an eighth.
struct CallTimes {
  Nanos p50 = 0;
  Nanos p90 = 0;
  Nanos p99 = 0;
  Nanos longest = 0;
};

struct CallRow {
  FunctionId function = 0;
  uint64_t calls = 0;
  Nanos self = 0;
  Nanos total = 0;  // Recursion counts once.
  std::optional<CallTimes> times;
  std::vector<CallLink> callers;  // Both by total.
  std::vector<CallLink> callees;
};

// Whether some calls were recorded with --counts-only. Times and callers are then unknown, and not zero.
bool has_only_counts(const Profile& profile);

struct CallSummary {
  uint64_t calls = 0;
  Nanos time = 0;
  std::vector<CallRow> rows;  // By self.
};

CallSummary summarize_calls(const Profile& profile);

// A line of the call tree. Only pairs of functions are counted, which bounds the memory however many paths
// there are. So a function's callees are listed once, below its heaviest caller.
struct CallTreeLine {
  enum class Callees {
    own,        // Any lines below are for these calls alone.
    merged,     // They are for all calls of the function.
    elsewhere,  // They are listed below another line.
  };

  uint32_t depth = 0;
  CallLink link;
  Callees callees = Callees::own;
};

// Depth first, and without the links that took less than `least`.
std::vector<CallTreeLine> tree_of(const CallSummary& summary, Nanos least = 0);

// Summed over all processes.
format::CallRepairs total_repairs(const Profile& profile);

}  // namespace jitscope::analysis
