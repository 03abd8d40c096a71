#pragma once

// What the command line of this Node says about the process.

#include <span>
#include <string>

namespace jitscope::v8 {

struct CommandLine {
  // `words` starts with the program.
  static CommandLine parse(std::span<const std::string> words);
  static CommandLine of_this_process();

  bool builds_snapshot = false;     // It serialises its heap, which must hold nothing of ours.
  bool shares_heap = false;         // Its workers have strings or objects in common.
  bool is_package_manager = false;  // It only starts the program whose heap is wanted.
};

}  // namespace jitscope::v8
