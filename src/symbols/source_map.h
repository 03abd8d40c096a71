#pragma once

// Looks up positions in a source map (ECMA-426). Lines and columns count from 1.

#include <optional>
#include <string_view>
#include <vector>

#include "format/records.h"

namespace jitscope::symbols {

class SourceMap {
 public:
  struct Original {
    std::string_view file;
    uint32_t line = 0;
    uint32_t column = 0;
    std::string_view name;  // Only if a named segment starts exactly at the position.
  };

  // Throws Error if the mappings are malformed.
  explicit SourceMap(format::SourceMap record);

  // Uses the segment that covers the position, or else the first one on its line. Column 0 means unknown.
  std::optional<Original> find(uint32_t line, uint32_t column) const;

  // "" unless the map has exactly one source.
  std::string_view only_source() const;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Segment {
    uint64_t generated;  // Line, then column, from 0.
    uint32_t section;
    uint32_t source;
    uint32_t line;
    uint32_t column;
    uint32_t name;
  };

  void read_section(uint32_t index);

  format::SourceMap record_;
  std::vector<Segment> segments_;
};

}  // namespace jitscope::symbols
