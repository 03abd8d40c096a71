#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "format/call_records.h"

namespace jitscope::capture {

// Reports whether each glob of --calls has matched a function. Until a glob matches, it also reports the
// closest names, so that `calls` can suggest them. Not thread-safe.
class GlobWatch {
 public:
  using Report = void (*)(const format::CallGlob& record);

  GlobWatch(const std::vector<std::string>& globs, Report report);

  void see(std::string_view name, std::string_view file);

 private:
  struct Unmatched {
    std::string glob;
    std::set<std::pair<uint32_t, std::string>> nearest;
  };

  void consider(Unmatched& entry, std::string_view name) const;

  std::vector<Unmatched> unmatched_;
  Report report_;
};

// Returns a rank for `name`: first by the typing errors between the glob and any part of the name, and then
// by length. Returns nothing if there are too many errors.
std::optional<uint32_t> miss_distance(std::string_view glob, std::string_view name);

}  // namespace jitscope::capture
