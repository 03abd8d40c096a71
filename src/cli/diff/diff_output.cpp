#include "cli/diff/diff_output.h"

#include <fmt/core.h>

#include "cli/common/terminal.h"

namespace jitscope::cli {

using namespace analysis;

namespace {

constexpr size_t kRows = 20;
constexpr size_t kNameWidth = 44;

std::string growth_text(const Change& change) {
  if (change.before.value == 0) return change.after.value == 0 ? "+0.0%" : "new";
  return change.after.value == 0 ? "gone"
                                 : fmt::format("{:+.1f}%", 100 * change.difference() / change.before.value);
}

bool has_types(const Subject& subject) {
  return subject.what == Compared::allocations && subject.by == GroupBy::function;
}

}  // namespace

void write_change(JsonWriter& json, const Change& change) {
  write_number(json, "old", change.before.value);
  write_number(json, "new", change.after.value);
  write_number(json, "change", change.difference());
  write_number(json, "noise", change.noise);
  json.field("significant", change.is_real());
}

std::string total_change_text(const Subject& subject, const Change& total) {
  const auto text = [&](double amount) { return amount_text(amount, subject.unit); };
  const std::string verdict =
      fmt::format(", {} the {} of {}", total.is_real() ? "beyond" : "within",
                  subject.has_spread() ? "run-to-run noise" : "sampling noise", text(total.noise));
  return fmt::format("{}: {} to {} ({}){}", subject.title, text(total.before.value), text(total.after.value),
                     growth_text(total), total.noise == 0 ? "" : verdict);
}

void print_diff_json(const Subject& subject, const Comparison& comparison, const ReportOptions& report) {
  JsonWriter json;
  json.object([&] {
    json.field("kind", subject.kind);
    json.field("unit", subject.unit);
    json.field("old_runs", subject.old_runs);
    json.field("new_runs", subject.new_runs);
    write_change(json, comparison.total);
    json.objects("rows", first_rows(comparison.rows, report), [&](const ChangeRow& row) {
      if (has_types(subject)) json.field("type", row.type);
      write_function(json, row.function);
      write_change(json, row.change);
      for (size_t i = 0; i < subject.details.size() && subject.details[i] != nullptr; ++i) {
        write_number(json, std::string("old_") + subject.details[i], row.details[i][0]);
        write_number(json, std::string("new_") + subject.details[i], row.details[i][1]);
      }
    });
  });
  print_json(json);
}

void print_diff_text(const Subject& subject, const Comparison& comparison, const ReportOptions& report) {
  const auto text = [&](double amount) { return amount_text(amount, subject.unit); };
  print_heading(total_change_text(subject, comparison.total));
  print_line();
  std::vector<ChangeRow> real = comparison.rows;
  std::erase_if(real, [](const ChangeRow& row) { return !row.change.is_real(); });
  const bool is_exact = subject.what == Compared::calls && !subject.has_spread();
  const char* noun = subject.by == GroupBy::function ? "function"
                     : subject.by == GroupBy::file   ? "file"
                                                     : "package";
  if (real.empty())
    return print_line(is_exact ? fmt::format("Each {} was called as often in both.", noun)
                               : fmt::format("No {} changed by more than {} can explain.", noun,
                                             subject.has_spread() ? "the spread of the runs" : "sampling"));

  std::vector<std::string> headings = {">change", ">", ">old", ">new"};
  const bool has_times = is_exact && subject.details[0] != nullptr;
  if (has_times || !is_exact) headings.emplace_back(has_times ? ">self time" : ">noise");
  if (has_types(subject)) headings.emplace_back("type");
  headings.emplace_back(noun);
  if (subject.by == GroupBy::function) headings.emplace_back("where");
  Table table(headings);
  const auto shown = first_rows(real, report, kRows);
  for (const ChangeRow& row : shown) {
    const Change& change = row.change;
    std::vector<std::string> cells = {change_text(change.difference(), subject.unit), growth_text(change),
                                      text(change.before.value), text(change.after.value)};
    if (has_times) cells.push_back(change_text(row.details[0][1] - row.details[0][0], Measure::kTime));
    if (!is_exact) cells.push_back(text(change.noise));
    if (has_types(subject)) cells.push_back(shorten(row.type, kNameWidth));
    if (subject.by == GroupBy::function) {
      cells.insert(cells.end(), {shorten(row.function.name, kNameWidth), place_text(row.function)});
    } else {
      cells.push_back(group_text(row.function));
    }
    table.add(cells);
  }
  table.print();
  if (real.size() > shown.size())
    print_line(
        fmt::format("  and {}; see --limit", count_text(real.size() - shown.size(), "smaller change")));
  if (const size_t rest = comparison.rows.size() - real.size())
    print_line(fmt::format("  {} {}", count_text(rest, "other row"),
                           is_exact ? "did not change" : "stayed within their noise"));
}

}  // namespace jitscope::cli
