#include "launch/agents.h"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "format/error.h"

namespace jitscope::launch {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPreload = "libjitscope-preload.so";

// The user's own value stays. It comes first if `is_last`.
void add_to(Environment& environment, const char* variable, const std::string& value, char separator,
            bool is_last = false) {
  const char* own = std::getenv(variable);
  environment[variable] = own == nullptr || *own == '\0' ? value
                          : is_last                      ? own + (separator + value)
                                                         : value + separator + own;
}

void inject_node(const fs::path& file, Environment& environment) {
  std::string quoted;
  for (const char letter : file.string()) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  add_to(environment, "NODE_OPTIONS", fmt::format("--require \"{}\"", quoted), ' ');
}

// Returns why it cannot, or "". The loader's variables have no way to quote.
std::string inject_preload(const fs::path& file, Environment& environment) {
  const std::string path = file;
  if (path.find_first_of(":;$") != std::string::npos) {
    return fmt::format("only Node can be recorded: the loader cannot take {}, which has one of : ; $", path);
  }
  const bool has_space = path.find(' ') != std::string::npos;
  if (has_space) add_to(environment, "LD_LIBRARY_PATH", file.parent_path(), ':', true);
  add_to(environment, "LD_PRELOAD", has_space ? kPreload : path, ':', true);
  // For a program that has default options of its own, which override the preload's.
  add_to(environment, "ASAN_OPTIONS", "verify_asan_link_order=0", ':');
  return {};
}

fs::path require(const char* name) {
  fs::path file = agent_folder() / name;
  std::error_code ignored;
  if (fs::exists(file, ignored)) return file;
  throw Error(fmt::format("the agent {} is missing; keep bin/ and lib/ together, or run scripts/build",
                          file.string()));
}

constexpr const char* kBusyJavaScript = "for (const end = Date.now() + 200; Date.now() < end; );";

constexpr std::array kAgents = {
    Agent{"node", "v8.cjs", nullptr, inject_node, {"node", "probe.cjs", kBusyJavaScript, "nodejs"}},
    // The compiler is itself a program on Mono.
    Agent{"mono",
          "libmono-profiler-jitscope.so",
          "libmono-2.0-dev",
          nullptr,
          {"mcs", "probe.cs", "class Probe { static void Main() {} }", "mono-mcs"}},
    Agent{"spidermonkey",
          "spidermonkey-102.so",
          "libmozjs-102-dev",
          nullptr,
          {"gjs", "probe.js", kBusyJavaScript, "gjs"}},
    Agent{"dart",
          "dart.so",
          nullptr,
          nullptr,
          {"dart", "probe.dart",
           "void main() { for (final watch = Stopwatch()..start(); watch.elapsedMilliseconds < 200;) {} }",
           "the Dart SDK"}},
};

}  // namespace

std::span<const Agent> agents() { return kAgents; }

fs::path agent_folder() {
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  if (error) throw Error(fmt::format("cannot find the agents: /proc/self/exe: {}", error.message()));
  return program.parent_path().parent_path() / "lib" / "jitscope";
}

std::vector<std::string> inject_agents(Environment& environment) {
  for (const Agent& agent : kAgents) {
    if (agent.headers != nullptr) continue;
    const fs::path file = require(agent.file);
    if (agent.inject != nullptr) agent.inject(file, environment);
  }
  std::string warning = inject_preload(require(kPreload), environment);
  return warning.empty() ? std::vector<std::string>() : std::vector{std::move(warning)};
}

}  // namespace jitscope::launch
