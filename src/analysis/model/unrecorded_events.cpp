#include "analysis/model/unrecorded_events.h"

#include <algorithm>
#include <array>

namespace jitscope::analysis {
namespace {

struct Evidence {
  bool has_pauses = false;
  bool has_deopts = false;
  bool has_moves = false;
  bool has_code = false;
  bool has_timed_code = false;
  bool has_inferred_code = false;
};

std::vector<Evidence> evidence_of(const Profile& profile) {
  std::vector<Evidence> all(profile.processes.size());
  const auto of = [&](const auto& event) -> Evidence& { return all[profile.threads[event.thread].process]; };
  for (const GcPause& pause : profile.pauses) of(pause).has_pauses = true;
  for (const Deopt& deopt : profile.deopts) of(deopt).has_deopts = true;
  for (const CodeMove& move : profile.moves) all[move.process].has_moves = true;
  for (const CodeLoad& load : profile.loads) {
    of(load).has_code = true;
    of(load).has_timed_code |= load.time != 0;
    of(load).has_inferred_code |= load.is_inferred;
  }
  return all;
}

// An adapter says what it cannot report in a warning, whose two forms docs/embedding.md gives to hosts.
bool is_disclaimed(const Profile& profile, EventKind kind) {
  return std::any_of(profile.warnings.begin(), profile.warnings.end(), [&](const std::string& warning) {
    const size_t list =
        std::min(warning.find(", so the recording has no "), warning.find(", so the profile has no "));
    return warning.find(name_of(kind), list) != std::string::npos;
  });
}

bool has_failed_adapter(const Profile& profile) {
  return std::any_of(profile.warnings.begin(), profile.warnings.end(), [](const std::string& warning) {
    return warning.ends_with(", so only its native code is named");
  });
}

}  // namespace

const char* name_of(EventKind kind) {
  constexpr std::array kNames = {"collections", "compiles", "deopts", "moves", "evictions"};
  return kNames[static_cast<size_t>(kind)];
}

std::vector<bool> processes_that_record(const Profile& profile, EventKind kind) {
  const std::vector<Evidence> evidence = evidence_of(profile);
  const bool disclaimed = is_disclaimed(profile, kind);
  const bool has_failure = has_failed_adapter(profile);
  const auto records = [&](const format::Process& process, const Evidence& own) {
    // Imported files can be read together with recordings, whose processes have a start.
    const bool is_imported = profile.is_imported() && process.time == 0;
    const bool has_no_adapter = is_imported || process.runtime == format::kNoRuntime;
    // A warning does not say which process it is about, so it holds for each that could be meant.
    const bool can_report = !has_no_adapter && !disclaimed && (own.has_code || !has_failure);
    const bool follows_code = can_report && !own.has_inferred_code;
    switch (kind) {
      case EventKind::collections: return own.has_pauses || can_report;
      case EventKind::deopts: return own.has_deopts || can_report;
      case EventKind::compiles: return own.has_code || can_report;
      case EventKind::moves:
        return own.has_moves || follows_code || (is_imported && process.runtime == "jitdump");
      default: return follows_code || (has_no_adapter && (is_imported ? own.has_code : own.has_timed_code));
    }
  };
  std::vector<bool> result;
  result.reserve(evidence.size());
  for (ProcessId id = 0; id < evidence.size(); ++id)
    result.push_back(records(profile.processes[id].identity, evidence[id]));
  return result;
}

Unrecorded find_unrecorded(const Profile& profile, EventKind kind, std::optional<uint32_t> pid) {
  const std::vector<bool> records = processes_that_record(profile, kind);
  Unrecorded result{.kind = kind};
  bool is_anywhere = false;
  for (ProcessId id = 0; id < records.size(); ++id) {
    if (pid && profile.processes[id].identity.pid != *pid) continue;
    is_anywhere = is_anywhere || records[id];
    if (!records[id]) result.processes.push_back(id);
  }
  result.is_everywhere = !is_anywhere;
  return result;
}

}  // namespace jitscope::analysis
