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
  constexpr CallFilter() = default;
  explicit CallFilter(std::string_view globs);

  bool includes(std::string_view name, std::string_view file) const;

 private:
  std::vector<std::string> included_;
  std::vector<std::string> excluded_;
};

}  // namespace jitscope::capture
