#pragma once

// The results of replaying a heap trace: the lifetime of each object, and a summary of the trace's
// consistency.

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/model/stack_table.h"
#include "format/records.h"

namespace jitscope::analysis {

// One allocation, as a point in time.
struct AllocationPoint {
  uint64_t clock = 0;  // Its ordinal, from 1.
  uint64_t bytes = 0;  // Allocated so far, with it.
  Nanos time = 0;
  StackId stack = kEmptyStack;  // It ends in the function that allocates.
  uint32_t thread = 0;
};

struct Life {
  static constexpr uint64_t kNever = UINT64_MAX;

  uint64_t id = 0;  // The host's, or 0.
  uint64_t size = 0;
  uint32_t type = 0;
  uint32_t heap = 0;      // An index into Profile::heaps.
  bool is_young = false;  // It was born in a nursery.
  bool is_alive = false;  // At the end.
  AllocationPoint born;
  AllocationPoint last;     // The last at which it was reachable.
  uint64_t freed = kNever;  // The clock when the collector took it.
  Nanos promoted = kNever;  // When it left the nursery.
  // For how long it was certainly dead and not yet freed: from the first allocation after its death to the
  // last before it was freed.
  Nanos held = 0;
};

struct Inconsistency {
  uint64_t position = 0;  // Of the event, from 1.
  std::string what;
};

// The results, against the host's own full marks.
struct Verification {
  uint64_t marks = 0;
  uint64_t checked = 0;  // Objects that the collector still held at one of them.
  uint64_t early = 0;    // A mark reached them after their death.
  uint64_t late = 0;     // A mark before their death, and all later ones, missed them.
};

struct TraceSummary {
  uint32_t process = 0;
  uint64_t error_bound = 0;  // In allocations.
  bool has_end = false;
  uint64_t events = 0;
  AllocationPoint last;
  uint64_t inconsistencies = 0;
  std::vector<Inconsistency> first_inconsistencies;
  uint64_t unsure_revivals = 0;  // The values of ephemerons may have been given too long a life at these.
  Verification verification;
};

}  // namespace jitscope::analysis
