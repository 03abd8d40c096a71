#include "cli/record/live/live_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/model/text.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

std::string usage_line(const LiveTable& table, bool is_wall) {
  const LiveTable::Span& all = table.all();
  if (all.length == 0) return "waiting for the first samples";
  const double busy = static_cast<double>(table.recent().sampled) /
                      static_cast<double>(std::max<Nanos>(table.recent().length, 1));
  return fmt::format(
      "now {}; {} of {} time in {} over {}",
      is_wall ? fmt::format("{:.1f} threads", busy) : fmt::format("{:.0f}% of a CPU", 100 * busy),
      duration_text(all.sampled), is_wall ? "thread" : "CPU", count_text(all.samples, "sample"),
      duration_text(all.length));
}

}  // namespace

std::vector<std::string> live_lines(const LiveTable& table, const LiveState& state, size_t limit,
                                    size_t width) {
  constexpr size_t kNumbersWidth = 40;
  constexpr size_t kNarrowestName = 12;
  const std::vector<LiveTable::Row> rows = table.hottest(state.order, limit, state.is_own);
  // Names get three fifths of the room if they need it, so that places stay on the screen.
  const size_t room = std::max((width - std::min(width, kNumbersWidth)) * 3 / 5, kNarrowestName);
  std::vector<std::string> names;
  size_t name_width = kNarrowestName;
  for (const LiveTable::Row& row : rows) {
    names.push_back(shorten(analysis::printable(row.function->name), room));
    name_width = std::clamp(names.back().size(), name_width, room);
  }
  const auto line = [&](const std::array<std::string, 4>& numbers, std::string_view name,
                        std::string_view place) {
    std::string text = fmt::format("{:>7} {:>7} {:>10} {:>11}  {:<{}}  {}", numbers[0], numbers[1],
                                   numbers[2], numbers[3], name, name_width, place);
    return text.erase(text.find_last_not_of(' ') + 1);
  };
  const std::string self = state.is_own ? "own" : "self";
  std::array<std::string, 4> headings = {self, "total", self + " time", "total time"};
  headings[state.order].insert(0, "*");
  std::vector<std::string> lines = {
      analysis::printable(state.title), usage_line(table, state.is_wall),
      state.warning.empty() ? "" : "warning: " + analysis::printable(state.warning),
      line(headings, "function", "where")};
  const Nanos recent = std::max<Nanos>(table.recent().sampled, 1);
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto [self_now, total_now, self_time, total_time] = rows[i].times;
    lines.push_back(line({percent_text(self_now, recent), percent_text(total_now, recent),
                          duration_text(self_time), duration_text(total_time)},
                         names[i], analysis::printable(place_text(*rows[i].function))));
  }
  return lines;
}

}  // namespace jitscope::cli
