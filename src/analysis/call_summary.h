#pragma once

#include <optional>
#include <vector>

#include "analysis/profile.h"

namespace jitscope::analysis {

// The calls between a function and one of its callers or callees.
struct CallLink {
  std::optional<FunctionId> function;  // None for callers that are not traced.
  uint64_t calls = 0;
  Nanos total = 0;
};

struct CallRow {
  FunctionId function = 0;
  uint64_t calls = 0;
  Nanos self = 0;
  Nanos total = 0;                // Recursion counts once.
  std::vector<CallLink> callers;  // Both by total.
  std::vector<CallLink> callees;
};

struct CallSummary {
  uint64_t calls = 0;
  Nanos time = 0;
  std::vector<CallRow> rows;  // By self.
};

CallSummary summarize_calls(const Profile& profile);

// Of all processes.
format::CallRepairs total_repairs(const Profile& profile);

}  // namespace jitscope::analysis
