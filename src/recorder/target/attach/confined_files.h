#pragma once

// While this exists, every path that comes from the process is resolved inside that process's root, and
// opened with its user, groups and capabilities. So a recorder that runs as root reads nothing that the
// process could not read itself.

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/descriptor.h"

namespace jitscope::recorder {

class ConfinedFiles {
 public:
  // Throws Error if it cannot open the process's root.
  explicit ConfinedFiles(pid_t pid);
  ConfinedFiles(const ConfinedFiles&) = delete;
  ConfinedFiles& operator=(const ConfinedFiles&) = delete;
  ~ConfinedFiles();

 private:
  Descriptor open_file(const std::string& path, int flags) const;
  Descriptor open_as_process(const std::string& path, int flags) const;
  bool take_its_credentials() const;

  Descriptor root_;
  Descriptor executable_;  // Its file may have been replaced since the process started.
  std::string executable_path_;
  std::string working_folder_;
  uid_t user_ = 0;
  gid_t group_ = 0;
  std::vector<gid_t> groups_;
  uint32_t capabilities_ = 0;
};

}  // namespace jitscope::recorder
