#pragma once

// Reads a script from disk to find its source map and check positions in it. Imported profiles need this,
// since they hold only the script's path.

#include <string>
#include <vector>

#include "symbols/process_code.h"

namespace jitscope::symbols {

class ScriptFile {
 public:
  // The script is empty if `path` is not a regular file.
  explicit ScriptFile(const std::string& path);

  // "" if it names no map.
  const std::string& source_map_url() const { return source_map_url_; }

  // This and as_written() need a script that names a source map. It returns false if no function can start at
  // that position, which means that the profile is of another version of the script.
  bool fits(const SourceFunction& function) const;

  // If a compiler made `function` from the body of an async function, returns that async function.
  SourceFunction as_written(SourceFunction function) const;

 private:
  size_t offset_of(const SourceFunction& function) const;  // npos if the text has no such place.

  std::string text_;
  std::string source_map_url_;
  std::vector<uint32_t> units_;        // The offset of each UTF-16 unit, which is what columns count.
  std::vector<uint32_t> line_starts_;  // Indexes of units.
};

}  // namespace jitscope::symbols
