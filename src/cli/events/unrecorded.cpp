#include "cli/events/unrecorded.h"

#include <fmt/format.h>

#include <map>

#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

std::string processes_text(const Profile& profile, const std::vector<ProcessId>& ids) {
  const format::Process& first = profile.processes[ids[0]].identity;
  if (profile.is_imported() && profile.processes.size() == 1) return "a " + profile.imported_from;
  const std::string runtime = first.runtime == format::kNoRuntime ? "which has no adapter"
                              : first.version.empty()             ? first.runtime
                                                                  : first.runtime + ' ' + first.version;
  return fmt::format("process {} ({}){}", first.pid, runtime,
                     ids.size() > 1 ? " and " + count_text(ids.size() - 1, "other") : "");
}

}  // namespace

void write_unrecorded(JsonWriter& json, const Profile& profile, std::span<const Unrecorded> kinds) {
  json.object("not_recorded", [&] {
    for (const Unrecorded& each : kinds) {
      if (each.processes.empty()) continue;
      json.values(name_of(each.kind), each.processes,
                  [&](ProcessId id) { return profile.processes[id].identity.pid; });
    }
  });
}

void print_unrecorded(const Profile& profile, std::span<const Unrecorded> kinds) {
  std::map<std::vector<ProcessId>, std::vector<const char*>> groups;
  for (const Unrecorded& each : kinds) {
    if (!each.processes.empty()) groups[each.processes].push_back(name_of(each.kind));
  }
  for (const auto& [processes, names] : groups)
    print_line(
        fmt::format("Not recorded in {}: {}", processes_text(profile, processes), fmt::join(names, ", ")));
}

}  // namespace jitscope::cli
