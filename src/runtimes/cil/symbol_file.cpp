#include "cil/symbol_file.h"

#include <algorithm>

namespace jitscope::cil {

MethodLines lines_in(const SymbolFile& symbols, uint32_t method_token,
                     std::span<const SequencePoint> places) {
  std::vector<SourcePoint> points = symbols.points_of(method_token);
  std::erase_if(points, [](const SourcePoint& point) { return point.line == 0; });
  if (points.empty()) return {};
  const uint32_t file = points.front().file;
  MethodLines lines{symbols.file_name(file), points.front().line};
  for (const SequencePoint& place : places) {
    const auto next = std::partition_point(points.begin(), points.end(), [&](const SourcePoint& point) {
      return int64_t{point.offset} <= place.il_offset;
    });
    const SourcePoint& point = next == points.begin() ? *next : next[-1];
    const uint32_t line = point.file == file ? point.line : 0;
    if (lines.positions.empty() || lines.positions.back().line != line)
      lines.positions.push_back({place.native_offset, line});
  }
  return lines;
}

}  // namespace jitscope::cil
