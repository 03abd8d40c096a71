#pragma once

// The table of runtimes, and how each one's agent gets into every process of the command.

#include <array>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace jitscope::launch {

using Environment = std::map<std::string, std::string>;  // Variables to set for the command.

struct Agent {
  const char* runtime;                   // Also the name of its executable.
  const char* file;                      // In agent_folder().
  std::array<const char*, 2> busy_loop;  // Arguments that make it compute for a moment, for `doctor`.
  // Returns why the agent is left out, or "".
  std::string (*inject)(const std::filesystem::path& file, std::span<const std::string> command,
                        Environment&);
};

std::span<const Agent> agents();

// ../lib/jitscope, from this program.
std::filesystem::path agent_folder();

// Adds every agent to `environment`, and returns the warnings. Throws Error if an agent's file is missing.
std::vector<std::string> inject_agents(std::span<const std::string> command, Environment& environment);

}  // namespace jitscope::launch
