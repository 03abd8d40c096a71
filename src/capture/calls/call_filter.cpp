#include "capture/calls/call_filter.h"

#include <fnmatch.h>

#include <algorithm>

namespace jitscope::capture {

bool glob_matches(const std::string& glob, const std::string& name, const std::string& file) {
  // A name such as "[stub]" or "operator[]" does not match itself as a glob.
  if (glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0) return true;
  for (size_t start = 0; start < file.size(); start = std::min(file.find('/', start), file.size()) + 1) {
    if (fnmatch(glob.c_str(), &file[start], 0) == 0) return true;
  }
  return false;
}

CallFilter::CallFilter(std::string_view globs) {
  while (!globs.empty()) {
    std::string_view glob = globs.substr(0, globs.find(','));
    globs.remove_prefix(std::min(glob.size() + 1, globs.size()));
    while (glob.starts_with(' ')) glob.remove_prefix(1);
    while (glob.ends_with(' ')) glob.remove_suffix(1);
    if (glob.starts_with('!')) {
      excluded_.emplace_back(glob.substr(1));
    } else if (!glob.empty()) {
      included_.emplace_back(glob);
    }
  }
}

bool CallFilter::includes(std::string_view name, std::string_view file, Owner owner) const {
  const auto any_matches = [&](const std::vector<std::string>& globs) {
    return std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
      return glob_matches(glob, std::string(name), std::string(file));
    });
  };
  return (included_.empty() ? owner == Owner::program : any_matches(included_)) && !any_matches(excluded_);
}

std::vector<std::string> CallFilter::globs() const {
  std::vector<std::string> all = included_;
  all.insert(all.end(), excluded_.begin(), excluded_.end());
  return all;
}

}  // namespace jitscope::capture
