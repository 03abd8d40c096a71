#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jitscope::capture {

// Decides which functions are traced, from the GLOB,... of --calls. A glob matches a function's name, its
// file, or the end of its file from any slash. One that starts with ! excludes. With no others, all the rest
// are included.
class CallFilter {
 public:
  // The runtime's own functions are included only by a glob that matches them.
  enum class Owner { program, runtime };

  constexpr CallFilter() = default;
  explicit CallFilter(std::string_view globs);

  bool includes(std::string_view name, std::string_view file, Owner owner = Owner::program) const;

  // Of both kinds, without the !.
  std::vector<std::string> globs() const;

 private:
  std::vector<std::string> included_;
  std::vector<std::string> excluded_;
};

bool glob_matches(const std::string& glob, const std::string& name, const std::string& file);

}  // namespace jitscope::capture
