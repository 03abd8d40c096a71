#pragma once

// The table of supported runtimes, and the locations of the libraries that are loaded into their processes.

#include <filesystem>
#include <span>

#include "base/agent_folder.h"

namespace jitscope::recorder {

// A short run of a runtime, for `doctor`.
struct Probe {
  const char* program;  // It gets the file as its one argument. Null if the runtime has no such run.
  const char* file;
  const char* content;
  const char* package;  // What to install for the program.
};

// How to recognise the engine in a running process. Each runtime's preload.c does the same as one starts.
struct EngineMarks {
  const char* symbol;
  const char* library = nullptr;  // Part of the name of the engine's library, where only one version will do.
  const char* refusal = nullptr;  // Why the agent cannot be attached.
};

struct Agent {
  const char* runtime;
  const char* file;     // In agent_folder().
  const char* headers;  // The package without which it is left out of a build; null if it is always there.
  Probe probe;          // If a runtime has an agent for each version, only the first one's is used.
  EngineMarks engine;
};

std::span<const Agent> agents();

std::filesystem::path library_file();

// The library that loads the agents. Throws Error if a file is missing that every build has.
std::filesystem::path find_preload();

}  // namespace jitscope::recorder
