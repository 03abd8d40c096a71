#include <fmt/format.h>

#include <algorithm>

#include "analysis/events/jit_summary.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"
#include "cli/events/unrecorded.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kTextRows = 10;
constexpr size_t kTextSites = 3;
constexpr size_t kNameWidth = 48;

struct Gaps {
  std::vector<Unrecorded> kinds;

  // Nothing for a 0 that only says that such events were not recorded.
  std::optional<uint64_t> known(EventKind kind, uint64_t count) const {
    const auto is_blind = [&](const Unrecorded& each) { return each.kind == kind && each.is_everywhere; };
    return count == 0 && std::any_of(kinds.begin(), kinds.end(), is_blind) ? std::nullopt
                                                                           : std::optional(count);
  }
};

void print_jit_json(const Profile& profile, const JitSummary& summary, const Gaps& gaps,
                    const ReportOptions& report) {
  JsonWriter json;
  json.object([&] {
    json.field("loads", gaps.known(EventKind::compiles, summary.loads));
    json.field("inferred_loads", gaps.known(EventKind::compiles, summary.inferred));
    json.field("existing", gaps.known(EventKind::compiles, summary.existing));
    json.field("moves", gaps.known(EventKind::moves, summary.moves));
    json.field("unknown_moves", gaps.known(EventKind::moves, summary.unknown_moves));
    json.field("evictions", gaps.known(EventKind::evictions, summary.evictions));
    json.field("deopts", gaps.known(EventKind::deopts, summary.deopts));
    json.field("tier_up_exits", gaps.known(EventKind::deopts, summary.tier_up_exits));
    write_unrecorded(json, profile, gaps.kinds);
    json.objects("rows", first_rows(summary.rows, report), [&](const JitRow& row) {
      write_function(json, profile.functions[row.function]);
      json.field("loads", row.loads);
      json.field("most_loads_on_a_thread", row.load_spread.most);
      json.field("largest_bytes", row.largest);
      json.object("tiers", [&] {
        for (const auto& [tier, loads] : row.tiers) json.field(tier, loads);
      });
      json.field("deopts", gaps.known(EventKind::deopts, row.deopts));
      json.field("most_deopts_on_a_thread", gaps.known(EventKind::deopts, row.deopt_spread.most));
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

// As in "14 on 14 threads", which is no repeat.
std::string total_text(uint64_t total, const Spread& spread) {
  return spread.threads > 1 ? fmt::format("{} on {} threads", total, spread.threads) : std::to_string(total);
}

void print_deopts(const Profile& profile, std::span<const JitRow> rows) {
  Table table({">deopts", "function", ">times", "reason", "where"});
  for (const JitRow& row : rows) {
    for (const DeoptSite& site : std::span(row.sites).first(std::min(row.sites.size(), kTextSites))) {
      const Frame& frame = profile.frames[site.frame];
      const bool is_first = &site == row.sites.data();
      table.add({is_first ? total_text(row.deopts, row.deopt_spread) : "",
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
  std::stable_sort(rows.begin(), rows.end(), [](const JitRow& a, const JitRow& b) {
    return std::tie(a.load_spread.most, a.loads) > std::tie(b.load_spread.most, b.loads);
  });
  Table table({">compiles", "function", "tiers", "where"});
  for (const JitRow& row : first_rows(rows, report, kTextRows)) {
    std::vector<std::string> tiers;
    tiers.reserve(row.tiers.size());
    for (const auto& [tier, loads] : row.tiers) tiers.push_back(fmt::format("{} {}", tier, loads));
    const Function& function = profile.functions[row.function];
    table.add({total_text(row.loads, row.load_spread), shorten(function.name, kNameWidth),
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

std::string counts_text(const JitSummary& summary, const Gaps& gaps) {
  std::vector<std::string> parts;
  const auto add = [&](EventKind kind, uint64_t count, const char* noun, const char* rest = "") {
    if (gaps.known(kind, count)) parts.push_back(count_text(count, noun) + rest);
  };
  add(EventKind::compiles, summary.loads, "compile");
  add(EventKind::deopts, summary.deopts, "deopt");
  add(EventKind::moves, summary.moves, "move");
  add(EventKind::evictions, summary.evictions, "eviction", " by reuse of an address");
  return fmt::format("{}", fmt::join(parts, ", "));
}

void print_jit_text(const Profile& profile, const JitSummary& summary, const Gaps& gaps,
                    const ReportOptions& report) {
  print_processes(profile);
  const std::string counts = counts_text(summary, gaps);
  if (!counts.empty()) print_heading(counts);
  print_unrecorded(profile, gaps.kinds);
  if (counts.empty()) return;
  if (profile.is_imported()) return print_largest(profile, first_rows(summary.rows, report, 2 * kTextRows));
  const bool has_exits = gaps.known(EventKind::deopts, summary.tier_up_exits).has_value();
  print_line(fmt::format(
      "Not counted: {} from before the recording{}", count_text(summary.existing, "code object"),
      has_exits ? fmt::format(", and {} to a higher tier", count_text(summary.tier_up_exits, "planned exit"))
                : ""));
  const auto is_untimed = [](const CodeLoad& load) { return load.time == 0 && !load.existing; };
  if (const auto listed = std::count_if(profile.loads.begin(), profile.loads.end(), is_untimed); listed > 0)
    print_line(
        fmt::format("There may have been more: {} of these compiles are the entries of a perf map", listed));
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
  Inputs inputs = open_inputs(report);
  Profile profile = load_inputs(inputs, report, {.wants_code = true});
  if (profile.loads.empty() && !profile.samples.empty()) require_recording(profile, report, "compiles");
  Gaps gaps;
  for (const EventKind kind :
       {EventKind::compiles, EventKind::deopts, EventKind::moves, EventKind::evictions})
    gaps.kinds.push_back(find_unrecorded(profile, kind, report.selection.pid));
  narrow(profile, report.selection);
  (report.json ? print_jit_json : print_jit_text)(profile, summarize_jit(profile), gaps, report);
  return 0;
}

}  // namespace jitscope::cli
