#include <fmt/format.h>

#include "analysis/jit_summary.h"
#include "cli/report.h"
#include "cli/terminal.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kTextRows = 10;
constexpr size_t kTextSites = 3;
constexpr size_t kNameWidth = 48;

void print_as_json(const Profile& profile, const JitSummary& summary, const ReportOptions& report) {
  JsonWriter json;
  json.object([&] {
    json.field("loads", summary.loads);
    json.field("inferred_loads", summary.inferred);
    json.field("existing", summary.existing);
    json.field("moves", summary.moves);
    json.field("unknown_moves", summary.unknown_moves);
    json.field("evictions", summary.evictions);
    json.field("deopts", summary.deopts);
    json.field("tier_up_exits", summary.tier_up_exits);
    json.objects("rows", first_rows(summary.rows, report), [&](const JitRow& row) {
      write_function(json, profile.functions[row.function]);
      json.field("loads", row.loads);
      json.field("largest_bytes", row.largest);
      json.object("tiers", [&] {
        for (const auto& [tier, loads] : row.tiers) json.field(tier, loads);
      });
      json.field("deopts", row.deopts);
      json.objects("reasons", row.sites, [&](const DeoptSite& site) {
        const Frame& frame = profile.frames[site.frame];
        json.field("reason", site.reason);
        json.field("kind", site.kind == format::DeoptKind::lazy ? "lazy" : "eager");
        json.field("count", site.count);
        json.field("name", profile.functions[frame.function].name);
        json.field("file", profile.texts[frame.file]);
        json.field("line", frame.line);
      });
    });
  });
  print_json(json);
}

void print_deopts(const Profile& profile, std::span<const JitRow> rows) {
  Table table({">deopts", "function", ">times", "reason", "where"});
  for (const JitRow& row : rows) {
    for (const DeoptSite& site : std::span(row.sites).first(std::min(row.sites.size(), kTextSites))) {
      const Frame& frame = profile.frames[site.frame];
      const bool is_first = &site == row.sites.data();
      table.add({is_first ? std::to_string(row.deopts) : "",
                 is_first ? shorten(profile.functions[row.function].name, kNameWidth) : "",
                 std::to_string(site.count), shorten(site.reason, kNameWidth),
                 place_text(profile.texts[frame.file], frame.line)});
    }
  }
  if (table.empty()) return;
  print_line();
  print_heading("Most often deoptimized, with the commonest causes");
  table.print();
}

void print_compiles(const Profile& profile, std::vector<JitRow> rows, const ReportOptions& report) {
  // A runtime has thousands of trampolines with one name.
  std::erase_if(rows, [&](const JitRow& row) {
    return row.loads == 0 || profile.functions[row.function].kind != FunctionKind::managed;
  });
  std::stable_sort(rows.begin(), rows.end(),
                   [](const JitRow& a, const JitRow& b) { return a.loads > b.loads; });
  Table table({">compiles", "function", "tiers", "where"});
  for (const JitRow& row : first_rows(rows, report, kTextRows)) {
    std::vector<std::string> tiers;
    tiers.reserve(row.tiers.size());
    for (const auto& [tier, loads] : row.tiers) tiers.push_back(fmt::format("{} {}", tier, loads));
    const Function& function = profile.functions[row.function];
    table.add({std::to_string(row.loads), shorten(function.name, kNameWidth),
               fmt::format("{}", fmt::join(tiers, ", ")), place_text(function.file, function.line)});
  }
  print_line();
  print_heading("Most often compiled");
  table.print();
}

void print_largest(const Profile& profile, std::span<const JitRow> rows) {
  constexpr size_t kSymbolWidth = 90;
  Table table({">size", ">compiles", "function", "where"});
  for (const JitRow& row : rows) {
    const Function& function = profile.functions[row.function];
    table.add({size_text(row.largest), std::to_string(row.loads), shorten(function.name, kSymbolWidth),
               place_text(function.file, function.line)});
  }
  if (table.empty()) return;
  print_line();
  print_heading("Largest code");
  table.print();
}

void print_as_text(const Profile& profile, const JitSummary& summary, const ReportOptions& report) {
  print_processes(profile);
  print_heading(fmt::format("{}, {}, {}, {} by reuse of an address", count_text(summary.loads, "compile"),
                            count_text(summary.deopts, "deopt"), count_text(summary.moves, "move"),
                            count_text(summary.evictions, "eviction")));
  if (profile.is_imported()) return print_largest(profile, first_rows(summary.rows, report, 2 * kTextRows));
  print_line(fmt::format("Not counted: {} from before the recording, and {} to a higher tier",
                         count_text(summary.existing, "code object"),
                         count_text(summary.tier_up_exits, "planned exit")));
  if (summary.inferred > 0) {
    print_line(
        fmt::format("There were more: the runtime does not announce its code, so {} of these compiles are "
                    "known from samples",
                    summary.inferred));
  }
  if (summary.unknown_moves > 0)
    print_line(count_text(summary.unknown_moves, "move") + " of code that was never announced");
  if (summary.rows.empty()) return;
  print_line();
  Table tiers({"tier", ">compiles", ">size"});
  for (const auto& [tier, total] : summary.tiers)
    tiers.add(
        {std::string(tier), std::to_string(total.loads), total.bytes > 0 ? size_text(total.bytes) : ""});
  tiers.print();
  print_deopts(profile, first_rows(summary.rows, report, kTextRows));
  print_compiles(profile, summary.rows, report);
}

}  // namespace

int run_jit(const ReportOptions& report) {
  const Profile profile = open_profile(report, {.wants_code = true});
  if (profile.loads.empty() && !profile.samples.empty()) require_recording(profile, report, "compiles");
  (report.json ? print_as_json : print_as_text)(profile, summarize_jit(profile), report);
  return 0;
}

}  // namespace jitscope::cli
