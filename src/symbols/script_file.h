#pragma once

// A script on disk, for a profile of another tool, which has only its path.

#include <string>
#include <vector>

#include "symbols/process_code.h"

namespace jitscope::symbols {

class ScriptFile {
 public:
  // It is empty if there is no such regular file.
  explicit ScriptFile(const std::string& path);

  // "" if it names no map.
  const std::string& source_map_url() const { return source_map_url_; }

  // These two need a script that names a map.
  // False if no function can start at that place, so that the profile is of another text.
  bool fits(const SourceFunction& function) const;

  // The body of an async function that was compiled for an older target becomes that function.
  SourceFunction as_written(SourceFunction function) const;

 private:
  size_t offset_of(const SourceFunction& function) const;  // npos if the text has no such place.

  std::string text_;
  std::string source_map_url_;
  std::vector<uint32_t> units_;        // The offset of each UTF-16 unit, which is what columns count.
  std::vector<uint32_t> line_starts_;  // Indexes of units.
};

}  // namespace jitscope::symbols
