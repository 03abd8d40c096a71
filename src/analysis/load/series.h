#pragma once

// Joins the files of a series during a replay. Each file starts with a checkpoint that repeats the state of
// the files before it, so only the checkpoint of the first file is replayed.

#include "analysis/model/profile.h"

namespace jitscope::analysis {

class Series {
 public:
  explicit Series(Profile& profile) : profile_(profile) {}

  // Call for each record. Returns whether to replay it.
  bool admits(format::RecordType type);

  bool is_in_checkpoint() const { return is_in_checkpoint_; }
  bool is_repeating() const { return is_in_checkpoint_ && files_ > 0; }

  // `name` goes before the file's problems, unless it is empty.
  void end_file(const format::ReadReport& report, const std::string& name);

  // A stream's totals run from its start, so this subtracts their values at the checkpoint.
  void finish();

 private:
  Profile& profile_;
  size_t files_ = 0;
  bool is_in_checkpoint_ = false;
  std::vector<Process> before_;
};

// Adds the counts and problems of one file to those of others.
void add_report(format::ReadReport& sum, const format::ReadReport& report, const std::string& name);

}  // namespace jitscope::analysis
