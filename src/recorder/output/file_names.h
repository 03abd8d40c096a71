#pragma once

// Names the files of a recording, and keeps other recorders from using those names. Without rotation the
// first file has the name that the user gave. All others have a number, which follows those of any earlier
// run.

#include <cstdint>
#include <optional>
#include <string>

#include "recorder/output/output_lock.h"

namespace jitscope::recorder {

class FileNames {
 public:
  // With an empty `output`, all names are empty. Throws Error if the name is taken or cannot be numbered.
  FileNames(const std::string& output, bool is_rotated);

  const std::string& current() const { return current_; }
  const std::string& advance();

  // A pipe or a device has no next name.
  bool can_advance() const { return !stem_.empty(); }

 private:
  std::optional<OutputLock> lock_;  // Taken before the numbers on disk are read.
  std::string stem_;
  std::string current_;
  uint64_t number_ = 0;  // 0 until a name has had one.
};

}  // namespace jitscope::recorder
