#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jitscope::capture {

// Decides which functions are traced, from the globs of --calls=GLOB,... A glob matches a function's name,
// its file, or any part of its file's path that follows a slash. A glob that starts with ! excludes
// functions. If there are only such globs, all other functions are included.
class CallFilter {
 public:
  // The runtime's own functions are included only by a glob that matches them.
  enum class Owner { program, runtime };

  constexpr CallFilter() = default;
  explicit CallFilter(std::string_view globs);

  bool includes(std::string_view name, std::string_view file, Owner owner = Owner::program) const;

  // Returns the including and the excluding globs, without the !.
  std::vector<std::string> globs() const;

 private:
  std::vector<std::string> included_;
  std::vector<std::string> excluded_;
};

bool glob_matches(const std::string& glob, const std::string& name, const std::string& file);

}  // namespace jitscope::capture
