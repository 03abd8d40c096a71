#pragma once

// Finds the folder that holds the agents and the viewer's files: ../lib/jitscope, from the running program.

#include <filesystem>

#include "base/error.h"

namespace jitscope {

// Throws Error if the program cannot find its own path.
inline std::filesystem::path agent_folder() {
  std::error_code error;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) throw Error("cannot find the agents: /proc/self/exe: " + error.message());
  return program.parent_path().parent_path() / "lib" / "jitscope";
}

}  // namespace jitscope
