#pragma once

// The table of runtimes, and how each one's agent gets into every process of the command.

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace jitscope::launch {

using Environment = std::map<std::string, std::string>;  // Variables to set for the command.

// A short run of a runtime, for `doctor`.
struct Probe {
  const char* program;  // It gets the file as its one argument.
  const char* file;
  const char* content;
  const char* package;  // What to install for the program.
};

struct Agent {
  const char* runtime;
  const char* file;     // In agent_folder().
  const char* headers;  // The package without which it is left out of a build; null if it is always there.
  // Null for an agent that the preload brings in.
  void (*inject)(const std::filesystem::path& file, Environment&);
  Probe probe;
};

std::span<const Agent> agents();

// ../lib/jitscope, from this program.
std::filesystem::path agent_folder();

// Adds every agent to `environment`, and returns the warnings. Throws Error if a file is missing that every
// build has.
std::vector<std::string> inject_agents(Environment& environment);

}  // namespace jitscope::launch
