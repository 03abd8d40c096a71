#pragma once

// Tells when and how a process ends. The process need not be our child.

#include <sys/types.h>

#include <optional>

#include "base/descriptor.h"

namespace jitscope::recorder {

class ProcessWatch {
 public:
  explicit ProcessWatch(pid_t pid);

  // Readable once the process has ended; -1 if it is gone already or the kernel is older than 5.3.
  int fd() const { return handle_.get(); }

  bool has_ended() const;

  // How it ended, as from waitpid. Before Linux 6.15 this is known only until its parent has waited for it.
  std::optional<int> wait_status() const;

 private:
  pid_t pid_;
  Descriptor handle_;
};

}  // namespace jitscope::recorder
