#include "dotnet/clr/start_up.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <vector>

#include "base/immortal.h"
#include "dotnet/clr/profiler.h"
#include "dotnet/clr/runtime.h"

namespace jitscope::dotnet {
namespace {

// The runtime copies `environ` as it starts, entry by entry, and managed code reads that copy.
struct Environment {
  std::vector<std::string> added;
  std::vector<char*> entries;
  char** start = nullptr;
};

Immortal<Environment> environment;

// The runtime frees an entry only if its name is set anew, and ours will have no name.
char* copy_unless_added(const char* text) {
  for (std::string& entry : environment->added) {
    if (entry.data() == text) return entry.data();
  }
  return strdup(text);
}

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

bool is_switched_on(const char* name) { return std::strtoul(variable(name).c_str(), nullptr, 16) != 0; }

}  // namespace

void load_profiler_at_start(const char* more) {
  std::vector<std::string>& added = environment->added;
  // The most specific of these names that is set counts.
  const bool has_users_list = is_switched_on("CORECLR_ENABLE_NOTIFICATION_PROFILERS");
  for (const std::string_view ending : {"", "_64", "_ARM64"}) {
    const std::string name = "CORECLR_NOTIFICATION_PROFILERS" + std::string(ending);
    const std::string users = variable(name);
    if (ending.empty() || !users.empty())
      added.push_back(name + '=' + agent_path() + '=' + kProfilerIdText + ';' +
                      (has_users_list ? users : ""));
  }
  added.emplace_back("CORECLR_ENABLE_NOTIFICATION_PROFILERS=1");
  if (more != nullptr) added.emplace_back(more);

  // Of two entries with one name, the runtime takes the first.
  for (std::string& entry : added) environment->entries.push_back(entry.data());
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    environment->entries.push_back(*entry);
  environment->entries.push_back(nullptr);
  environment->start = environment->entries.data();
  runtime->replace_import("environ", &environment->start);
  runtime->replace_import("strdup", copy_unless_added);
}

// Managed code skips an entry without a name.
void hide_added_variables() {
  runtime->replace_import("environ", &environ);
  runtime->replace_import("strdup", strdup);
  for (std::string& entry : environment->added) entry.front() = '=';
}

bool has_users_profiler() { return is_switched_on("CORECLR_ENABLE_PROFILING"); }

}  // namespace jitscope::dotnet
