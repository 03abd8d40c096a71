#pragma once

// The regular expression of --focus or --ignore.

#include <re2/re2.h>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// Throws Error if it is not a regular expression.
RE2 compile_pattern(const std::string& pattern);

// It is searched for in a function's name, and in its file. Only a pattern with a slash sees the folders
// above a file, or else a word that is in the project's path would match all of its code. The folders from
// node_modules on are always seen.
//
// It remembers its answers, so it serves one profile. That profile may grow.
class CodePattern {
 public:
  explicit CodePattern(const std::string& pattern)
      : expression_(compile_pattern(pattern)), sees_folders_(pattern.find('/') != std::string::npos) {}

  bool matches(const Profile& profile, FunctionId function);

  // Whether any function of the stack matches.
  bool is_on(const Profile& profile, StackId stack);

 private:
  bool matches_file(const std::string& file) const;

  RE2 expression_;
  bool sees_folders_;
  std::vector<bool> functions_;
  std::vector<bool> stacks_ = {false};
};

}  // namespace jitscope::analysis
