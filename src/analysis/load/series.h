#pragma once

// Joins the files of a series while they are replayed. The first one's checkpoint sets the scene, and those
// of the others would only repeat it.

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

  // A stream's totals run from its start, so this takes off what they were at the checkpoint.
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
