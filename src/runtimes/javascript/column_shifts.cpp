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

ColumnShifts::ColumnShifts(std::u16string_view rewritten, Place start) {
  Place place = start;
  uint32_t earlier = 0;
  for (size_t at = 0; at < rewritten.size();) {
    const uint32_t inserted = rewritten[at] == ' ' ? insertion_size_at(rewritten.substr(at)) : 0;
    if (inserted > 0) insertions_.push_back({place, inserted, earlier});
    earlier += inserted;
    place.column += std::max(inserted, 1U);
    if (ends_line(rewritten, at)) {
      place = {place.line + 1, 1};
      earlier = 0;
    }
    at += std::max(inserted, 1U);
  }
}

uint32_t ColumnShifts::original_column(Place place) const {
  const auto after =
      std::upper_bound(insertions_.begin(), insertions_.end(), place,
                       [](Place wanted, const Insertion& each) { return wanted < each.start; });
  if (after == insertions_.begin() || after[-1].start.line != place.line) return place.column;
  const Insertion& last = after[-1];
  return place.column - last.earlier - std::min(last.size, place.column - last.start.column);
}

}  // namespace jitscope::javascript
