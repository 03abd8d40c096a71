#pragma once

// Finds the processes that we can attach to, for `jitscope ps`. It stops none of them.

#include <sys/types.h>

#include <string>
#include <vector>

namespace jitscope::recorder {

struct ListedProcess {
  pid_t pid = 0;
  uid_t user = 0;
  std::string runtime;
  bool is_in_container = false;  // It has another mount namespace.
  bool has_seccomp_filter = false;
  std::vector<std::string> command;
};

struct ProcessList {
  std::vector<ListedProcess> processes;
  size_t forbidden = 0;       // How many we may not look into.
  std::string why_forbidden;  // For one of those, of our own user if there is one.
};

ProcessList list_processes();

}  // namespace jitscope::recorder
