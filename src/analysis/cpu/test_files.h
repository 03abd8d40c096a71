#pragma once

// Finds which test file each thread was working for, at each moment of a run of Jest, Vitest or the like.
//
// A runner takes one file after another on each of its threads. A file's turn begins when the runner makes a
// context for it. Without contexts, it begins when the file is compiled, or for the first with its thread.

#include <map>

#include "analysis/cpu/group_times.h"

namespace jitscope::analysis {

class TestFiles {
 public:
  // It needs all samples and compiles, so make it before narrow().
  explicit TestFiles(const Profile& profile);

  bool empty() const { return turns_.empty(); }

  // A row for each test file, and one for the rest. Largest first. It needs the times of the samples.
  std::vector<GroupTime> times(const Profile& profile) const;

 private:
  using Turns = std::map<Nanos, std::string>;  // Each file by its start.

  std::map<ThreadId, Turns> turns_;
};

}  // namespace jitscope::analysis
