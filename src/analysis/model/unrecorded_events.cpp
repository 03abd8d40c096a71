#include "analysis/model/unrecorded_events.h"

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

}  // namespace

const char* name_of(EventKind kind) {
  constexpr std::array kNames = {"collections", "compiles", "deopts", "moves", "evictions", "frees"};
  return kNames[static_cast<size_t>(kind)];
}

std::vector<bool> processes_that_record(const Profile& profile, EventKind kind) {
  const std::vector<Evidence> evidence = evidence_of(profile);
  const auto records = [&](const format::Process& process, uint32_t unrecorded, const Evidence& own) {
    // Imported files can be read together with recordings, whose processes have a start.
    const bool is_imported = profile.is_imported() && process.time == 0;
    const bool has_no_adapter = is_imported || process.runtime == format::kNoRuntime;
    const bool can_report = !has_no_adapter && (unrecorded & bit_of(kind)) == 0;
    const bool follows_code = can_report && !own.has_inferred_code;
    switch (kind) {
      case EventKind::collections: return own.has_pauses || can_report;
      case EventKind::deopts: return own.has_deopts || can_report;
      case EventKind::compiles: return own.has_code || can_report;
      case EventKind::frees: return (unrecorded & bit_of(kind)) == 0;
      case EventKind::moves:
        return own.has_moves || follows_code || (is_imported && process.runtime == "jitdump");
      default: return follows_code || (has_no_adapter && (is_imported ? own.has_code : own.has_timed_code));
    }
  };
  std::vector<bool> result;
  result.reserve(evidence.size());
  for (ProcessId id = 0; id < evidence.size(); ++id)
    result.push_back(records(profile.processes[id].identity, profile.processes[id].unrecorded, evidence[id]));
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
