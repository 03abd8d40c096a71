#pragma once

// Distinguishes "not recorded" from a true count of 0. Some processes cannot report some kinds of events,
// because they have no adapter or because their adapter said so.

#include <optional>
#include <string>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

enum class EventKind : uint8_t { collections, compiles, deopts, moves, evictions, frees };

// The kind's bit in Process::unrecorded. Recordings store these bits, so the order of the kinds is fixed.
constexpr uint32_t bit_of(EventKind kind) { return 1U << static_cast<unsigned>(kind); }

const char* name_of(EventKind kind);

// For each process, whether it could report that kind. Call this before narrow().
std::vector<bool> processes_that_record(const Profile& profile, EventKind kind);

struct Unrecorded {
  EventKind kind = EventKind::collections;
  std::vector<ProcessId> processes;
  bool is_everywhere = false;  // No process could report them, so a count of 0 means nothing.
};

// Among all processes, or those with `pid`.
Unrecorded find_unrecorded(const Profile& profile, EventKind kind, std::optional<uint32_t> pid);

}  // namespace jitscope::analysis
