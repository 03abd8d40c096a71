#include "javascript/column_shifts.h"

#include <algorithm>

#include "javascript/plan.h"
#include "javascript/token.h"

namespace jitscope::javascript {
namespace {

bool ends_line(std::u16string_view text, size_t at) {
  return is_line_break(text[at]) && !text.substr(at).starts_with(u"\r\n");
}

}  // namespace

ColumnShifts::ColumnShifts(std::u16string_view rewritten, int64_t first_line, int64_t first_column) {
  int64_t line = first_line;
  int64_t column = first_column;
  uint32_t earlier = 0;
  uint32_t all_earlier = 0;
  for (size_t at = 0; at < rewritten.size();) {
    const uint32_t inserted = rewritten[at] == ' ' ? insertion_size_at(rewritten.substr(at)) : 0;
    const auto offset = static_cast<uint32_t>(at);
    if (inserted > 0) insertions_.push_back({line, column, inserted, earlier, offset, offset - all_earlier});
    all_earlier += inserted;
    earlier += inserted;
    column += std::max(inserted, 1U);
    if (ends_line(rewritten, at)) {
      ++line;
      column = 1;
      earlier = 0;
    }
    at += std::max(inserted, 1U);
  }
}

uint32_t ColumnShifts::original_column(Place place) const {
  const auto after = std::upper_bound(
      insertions_.begin(), insertions_.end(), place, [](Place wanted, const Insertion& each) {
        return wanted.line != each.line ? wanted.line < each.line : wanted.column < each.column;
      });
  if (after == insertions_.begin() || after[-1].line != place.line) return place.column;
  const Insertion& last = after[-1];
  const int64_t shift = last.earlier + std::min<int64_t>(last.size, place.column - last.column);
  return static_cast<uint32_t>(std::max<int64_t>(place.column - shift, 0));
}

uint32_t ColumnShifts::original_offset(uint32_t offset) const {
  const auto after =
      std::upper_bound(insertions_.begin(), insertions_.end(), offset,
                       [](uint32_t wanted, const Insertion& each) { return wanted < each.offset; });
  if (after == insertions_.begin()) return offset;
  const Insertion& last = after[-1];
  return last.original_offset + offset - std::min(offset, last.offset + last.size);
}

}  // namespace jitscope::javascript
