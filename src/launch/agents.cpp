#include "launch/agents.h"

#include <fmt/format.h>

#include <cstdlib>

#include "format/error.h"

namespace jitscope::launch {
namespace {

namespace fs = std::filesystem;

std::string inject_node(const fs::path& file, std::span<const std::string> command,
                        Environment& environment) {
  const char* own = std::getenv("NODE_OPTIONS");
  const std::string options = own != nullptr ? own : "";
  // The permission model forbids addons, and may end the program for merely reading the preload.
  const std::string words = fmt::format(" {} {} ", options, fmt::join(command, " "));
  for (const char* flag : {"--permission", "--experimental-permission"}) {
    if (words.find(fmt::format(" {} ", flag)) != std::string::npos)
      return fmt::format("Node cannot be recorded under {}", flag);
  }

  std::string quoted;
  for (const char letter : file.string()) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  environment["NODE_OPTIONS"] =
      fmt::format("--require \"{}\"{}{}", quoted, options.empty() ? "" : " ", options);
  return {};
}

constexpr std::array kAgents = {
    Agent{"node", "v8.cjs", {"-e", "for (const end = Date.now() + 200; Date.now() < end; );"}, inject_node},
};

}  // namespace

std::span<const Agent> agents() { return kAgents; }

fs::path agent_folder() {
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  if (error) throw Error(fmt::format("cannot find the agents: /proc/self/exe: {}", error.message()));
  return program.parent_path().parent_path() / "lib" / "jitscope";
}

std::vector<std::string> inject_agents(std::span<const std::string> command, Environment& environment) {
  std::vector<std::string> warnings;
  for (const Agent& agent : kAgents) {
    const fs::path file = agent_folder() / agent.file;
    std::error_code ignored;
    if (!fs::exists(file, ignored)) {
      throw Error(fmt::format("the agent {} is missing; keep bin/ and lib/ together, or run scripts/build",
                              file.string()));
    }
    std::string warning = agent.inject(file, command, environment);
    if (!warning.empty()) warnings.push_back(std::move(warning));
  }
  return warnings;
}

}  // namespace jitscope::launch
