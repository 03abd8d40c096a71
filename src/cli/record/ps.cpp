#include <fmt/core.h>
#include <pwd.h>

#include <algorithm>

#include "cli/common/report.h"
#include "cli/common/terminal.h"
#include "cli/record/commands.h"
#include "recorder/target/attach/process_list.h"

namespace jitscope::cli {
namespace {

using recorder::ListedProcess;

std::string name_of_user(uid_t user) {
  const passwd* entry = getpwuid(user);  // NOLINT(concurrency-mt-unsafe): this command has one thread.
  return entry != nullptr ? entry->pw_name : std::to_string(user);
}

void print_processes_as_json(const recorder::ProcessList& list) {
  JsonWriter json;
  json.object([&] {
    json.field("forbidden", list.forbidden);
    json.objects("rows", list.processes, [&](const ListedProcess& process) {
      json.field("pid", process.pid);
      json.field("runtime", process.runtime);
      json.field("uid", process.user);
      json.field("user", name_of_user(process.user));
      json.field("container", process.is_in_container);
      json.field("seccomp", process.has_seccomp_filter);
      json.values("command", process.command);
    });
  });
  print_json(json);
}

}  // namespace

int run_ps(bool as_json) {
  constexpr size_t kCommandWidth = 80;
  recorder::ProcessList list = recorder::list_processes();
  std::stable_partition(list.processes.begin(), list.processes.end(),
                        [](const ListedProcess& process) { return process.runtime != format::kNoRuntime; });
  if (as_json) {
    print_processes_as_json(list);
    return 0;
  }
  Table table({">pid", "runtime", "user", "container", "command"});
  for (const ListedProcess& process : list.processes) {
    table.add({std::to_string(process.pid), process.runtime, name_of_user(process.user),
               process.is_in_container ? "yes" : "", shorten(command_text(process.command), kCommandWidth)});
  }
  if (table.empty()) print_notice("there is no process that jitscope can attach to");
  if (!table.empty()) table.print();
  std::fflush(stdout);
  if (list.forbidden > 0)
    print_notice(
        fmt::format("{} left out, such as {}", count_text(list.forbidden, "process"), list.why_forbidden));
  if (!table.empty()) print_notice("next: jitscope record --pid PID --duration 10");
  return 0;
}

}  // namespace jitscope::cli
