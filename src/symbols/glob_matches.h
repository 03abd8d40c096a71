#pragma once

// Tracks which --calls globs have matched in any process, so that we can warn about the others.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "format/call_records.h"

namespace jitscope::symbols {

class GlobMatches {
 public:
  void add(const format::CallGlob& record);

  // Returns a warning for each glob that has matched nothing.
  std::vector<std::string> warnings() const;

 private:
  struct Glob {
    bool has_matched = false;
    std::set<std::pair<uint32_t, std::string>> nearest;
  };

  std::map<std::string, Glob> globs_;
};

}  // namespace jitscope::symbols
