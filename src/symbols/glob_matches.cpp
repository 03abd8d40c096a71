#include "symbols/glob_matches.h"

#include <fmt/core.h>

namespace jitscope::symbols {

void GlobMatches::add(const format::CallGlob& record) {
  Glob& glob = globs_[std::string(record.glob)];
  glob.has_matched = glob.has_matched || record.has_matched;
  if (!record.near.empty()) glob.nearest.emplace(record.distance, record.near);
  if (glob.nearest.size() > format::CallGlob::kNearMisses) glob.nearest.erase(std::prev(glob.nearest.end()));
}

std::vector<std::string> GlobMatches::warnings() const {
  std::vector<std::string> warnings;
  for (const auto& [text, glob] : globs_) {
    if (glob.has_matched) continue;
    std::string near;
    for (const auto& [distance, name] : glob.nearest)
      near += (near.empty() ? "; near misses: " : ", ") + name;
    warnings.push_back(fmt::format("\"{}\" in --calls matched no function or file{}", text, near));
  }
  return warnings;
}

}  // namespace jitscope::symbols
