#pragma once

// Decides whether we can attach to a process, without touching it.

#include <string>

#include "recorder/target/attach/process_image.h"

namespace jitscope::recorder {

struct Obstacle {
  std::string reason;  // With the remedy, to follow "cannot attach to process 12: ". Empty if there is none.
  bool is_permission = false;

  explicit operator bool() const { return !reason.empty(); }
};

// Check this first: the image of a process that fails it cannot be read.
Obstacle obstacle_in_state(pid_t pid);
Obstacle obstacle_in_image(const ProcessImage& image);

// What the kernel's rules for ptrace depend on.
struct PtraceFacts {
  bool is_same_user = false;
  bool is_dumpable = false;
  bool has_capability = false;  // We have CAP_SYS_PTRACE.
  uint64_t yama_scope = 0;
};

// Why the kernel has refused ptrace, and what the user can do.
std::string explain_refusal(const PtraceFacts& facts);
std::string explain_refusal(pid_t pid);

}  // namespace jitscope::recorder
