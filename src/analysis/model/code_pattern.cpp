#include "analysis/model/code_pattern.h"

#include <fmt/core.h>

#include "analysis/model/selection.h"
#include "base/error.h"

namespace jitscope::analysis {

RE2 compile_pattern(const std::string& pattern) {
  if (const std::string error = pattern_error(pattern); !error.empty())
    throw Error(fmt::format("{} is not a regular expression: {}", pattern, error));
  return {pattern, RE2::Quiet};
}

bool CodePattern::matches_file(const std::string& file) const {
  if (file.empty()) return false;
  if (sees_folders_ && RE2::PartialMatch(file, expression_)) return true;
  // A name such as node:fs or package:http/client.dart has no folders of the user's.
  const bool is_path = file.starts_with('/') || file.find("://") != std::string::npos;
  const size_t start = is_path ? std::min(file.find("/node_modules/"), file.rfind('/')) + 1 : 0;
  return RE2::PartialMatch(file.substr(start), expression_);
}

bool CodePattern::matches(const Profile& profile, FunctionId function) {
  for (auto id = static_cast<FunctionId>(functions_.size()); id <= function; ++id) {
    const Function& next = profile.functions[id];
    functions_.push_back(RE2::PartialMatch(next.name, expression_) || matches_file(next.file));
  }
  return functions_[function];
}

bool CodePattern::is_on(const Profile& profile, StackId stack) {
  for (auto id = static_cast<StackId>(stacks_.size()); id <= stack; ++id) {
    const StackTable::Node& node = profile.stacks[id];
    stacks_.push_back(stacks_[node.parent] || matches(profile, profile.frames[node.frame].function));
  }
  return stacks_[stack];
}

}  // namespace jitscope::analysis
