#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "format/call_records.h"

namespace jitscope::symbols {

// What the globs of --calls have matched, in all processes together.
class GlobMatches {
 public:
  void add(const format::CallGlob& record);

  // One for each glob that has matched nothing.
  std::vector<std::string> warnings() const;

 private:
  struct Glob {
    bool has_matched = false;
    std::set<std::pair<uint32_t, std::string>> nearest;
  };

  std::map<std::string, Glob> globs_;
};

}  // namespace jitscope::symbols
