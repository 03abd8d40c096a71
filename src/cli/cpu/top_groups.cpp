// `top --by file`, `package` and `test`.

#include <fmt/core.h>

#include "cli/common/report.h"
#include "cli/common/terminal.h"
#include "cli/cpu/top.h"

namespace jitscope::cli {

using namespace analysis;

void print_top_groups(const Top& top) {
  constexpr size_t kGroupRows = 25;
  const Measure& measure = top.profile.measure;
  const char* noun = top.options.by == GroupBy::file ? "file" : "package";
  print_line();
  const std::string amount = measure.is_time() ? ">time" : '>' + measure.name;
  const bool by_test = top.options.by_test;
  print_heading(by_test
                    ? "By test file, with the runner's work for each"
                    : fmt::format("By {} (own = self + the builtins and native code that it calls)", noun));
  Table table = by_test ? Table({">share", amount, noun}) : Table({">own", amount, ">self", ">total", noun});
  const auto shown = first_rows(top.groups, top.report, kGroupRows);
  for (const GroupTime& row : shown) {
    std::vector<std::string> cells = {percent_text(row.own, top.total), weight_text(top.profile, row.own)};
    if (!by_test)
      cells.insert(cells.end(), {percent_text(row.self, top.total), percent_text(row.total, top.total)});
    cells.push_back(group_text(row.group));
    table.add(cells);
  }
  table.print();
  if (shown.size() < top.groups.size())
    print_line(
        fmt::format("  and {}; see --limit", count_text(top.groups.size() - shown.size(), "smaller row")));
}

}  // namespace jitscope::cli
