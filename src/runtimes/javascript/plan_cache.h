#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace jitscope::javascript {

// Keeps plans in $XDG_CACHE_HOME/jitscope/plans, by a hash of the script and of the planner. A plan decides
// what code runs, so a folder that others can write to is not used, nor a file whose checksum is wrong.
class PlanCache {
 public:
  // `planner` is the text of the program that makes the plans.
  explicit PlanCache(std::string_view planner);

  // Why nothing is kept, or "".
  const std::string& problem() const { return problem_; }

  std::string key_of(std::u16string_view source, bool is_module) const;
  std::optional<std::string> read(const std::string& key) const;
  void write(const std::string& key, std::string_view plan) const;

 private:
  void remove_old_files() const;

  uint64_t seed_;
  std::string folder_;
  std::string problem_;
};

}  // namespace jitscope::javascript
