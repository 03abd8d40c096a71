#include <fmt/format.h>

#include <algorithm>

#include "analysis/cpu/advice.h"
#include "analysis/events/jit_summary.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"
#include "cli/cpu/top.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kNameWidth = 48;
constexpr size_t kManagedRows = 12;
constexpr size_t kOtherRows = 5;
constexpr size_t kLongTableRows = 30;
constexpr size_t kTreeRows = 80;

// Template arguments and then outer namespaces give way, since the end of a native name says the most.
std::string short_name(const Top& top, FunctionId id) {
  const Function& function = top.profile.functions[id];
  if (function.kind != FunctionKind::native || function.name.size() <= kNameWidth)
    return shorten(function.name, kNameWidth);
  std::string name;
  size_t depth = 0;
  for (const char letter : function.name) {
    if (letter == '>' && depth > 0) --depth;
    if (depth == 0) name += letter;
    if (letter == '<' && !name.ends_with("operator<") && !name.ends_with("operator<<")) ++depth;
  }
  while (name.size() > kNameWidth && name.find("::") != name.rfind("::")) name.erase(0, name.find("::") + 2);
  return shorten(name, kNameWidth);
}

std::string where(const Top& top, FunctionId id, std::string_view file, uint32_t line) {
  const Function& function = top.profile.functions[id];
  return place_text({.file = std::string(file),
                     .line = line,
                     .column = function.line == 0 ? function.column : 0,
                     .kind = function.kind});
}

template <class Key>
void print_shares(const Top& top, const char* label, const Shares<Key>& shares) {
  std::vector<std::string> parts;
  for (const auto& [name, time] : shares) {
    if (time >= top.total / 200 && parts.size() < 10)
      parts.push_back(fmt::format("{} {}", name, percent_text(time, top.total)));
  }
  print_wrapped(label, fmt::format("{}", fmt::join(parts, ", ")));
}

std::string total_text(const Top& top) {
  const Profile& profile = top.profile;
  const Measure& measure = profile.measure;
  const std::string total = weight_text(profile, top.total);
  if (measure.name == "samples") return total + " samples";
  if (!measure.is_time()) return fmt::format("{} of {}", total, measure.name);
  if (profile.is_imported()) return fmt::format("{} of {} time", total, measure.name);
  return fmt::format("{} of {} in {}", total,
                     profile.session.wall ? "wall time, summed over threads," : "CPU time",
                     count_text(top.samples, "sample"));
}

void print_overview(const Top& top) {
  const Profile& profile = top.profile;
  print_heading(shorten(command_text(profile.session.command), 100));
  print_line(total_text(top) +
             (profile.duration > 0 ? "; the recording lasts " + duration_text(profile.duration) : ""));
  if (profile.is_imported() && profile.threads.size() < 2) return;
  print_line();
  print_processes(profile);
  print_shares(top, "Threads  ", time_by(profile, [&](const Sample& sample) {
                 const std::string_view name = profile.threads[sample.thread].name;
                 return name;
               }));
  if (profile.is_imported()) return;
  print_shares(top, "Tiers    ", top.tiers);
  if (profile.session.wall && top.report.selection.thread.empty())
    print_line("Idle threads count too; pick one with --thread.");
}

void print_rows(const Top& top, std::span<const HotSpot> rows, bool with_own) {
  const Measure& measure = top.profile.measure;
  std::vector<std::string> headings = {">self", ">total", "function", "where"};
  if (with_own) headings.insert(headings.begin(), {">own", measure.is_time() ? ">time" : '>' + measure.name});
  Table table(headings);
  for (const HotSpot& row : rows) {
    std::vector<std::string> cells = {percent_text(row.self, top.total), percent_text(row.total, top.total),
                                      short_name(top, row.function),
                                      where(top, row.function, row.file, row.line)};
    if (with_own)
      cells.insert(cells.begin(), {percent_text(row.own, top.total), weight_text(top.profile, row.own)});
    table.add(cells);
  }
  table.print();
}

void print_flat(const Top& top) {
  std::vector<HotSpot> managed;
  std::vector<HotSpot> other;
  for (const HotSpot& row : top.rows) {
    const bool is_managed = top.profile.functions[row.function].kind == FunctionKind::managed;
    if (is_managed && !top.options.native) {
      if (row.own > 0) managed.push_back(row);
    } else if (row.self > 0) {
      other.push_back(row);
    }
  }
  std::stable_sort(managed.begin(), managed.end(),
                   [](const HotSpot& a, const HotSpot& b) { return a.own > b.own; });
  if (!managed.empty()) {
    print_line();
    print_heading(fmt::format("Hottest {} (own = self + the builtins and native code that it calls)",
                              top.options.lines ? "lines" : "functions"));
    print_rows(top, first_rows(managed, top.report, top.options.lines ? kLongTableRows : kManagedRows), true);
  }
  if (other.empty() || (top.options.lines && !managed.empty())) return;
  print_line();
  print_heading(top.options.native ? "All code" : "Runtime and native code");
  print_rows(top, first_rows(other, top.report, managed.empty() ? kLongTableRows : kOtherRows), false);
}

Nanos time_in(const Top& top, std::string_view tier) {
  const auto share = std::find_if(top.tiers.begin(), top.tiers.end(),
                                  [&](const auto& entry) { return entry.first == tier; });
  return share != top.tiers.end() ? share->second : 0;
}

const char* next_step_for(const Top& top, std::string_view tier) {
  const bool has_main = std::ranges::count(top.profile.threads, "main", &Thread::name) > 0;
  if (tier == tier::kCompiler && has_main) return ". `--thread main` hides the helper threads";
  return tier == tier::kGc ? "; see `jitscope gc`" : "";
}

void print_advice(const Top& top) {
  using namespace advice;
  const auto share_of = [&](Nanos time) {
    return static_cast<double>(time) / static_cast<double>(top.total);
  };
  bool has_heading = false;
  const auto advise = [&](const std::string& amount, const std::string& text) {
    if (!std::exchange(has_heading, true)) {
      print_line();
      print_heading("Worth a look");
    }
    print_wrapped(fmt::format("  {:>6}  ", amount), text);
  };

  const uint64_t stalls = std::count_if(top.stalls.begin(), top.stalls.end(), [](const Stall& stall) {
    return stall.duration >= kNoticeableStall;
  });
  if (stalls > 0) {
    const Stall& longest = top.stalls.front();
    advise(duration_text(longest.duration),
           fmt::format("is the {} of the event loop, mostly in {} at {}; see `jitscope stalls`",
                       stalls > 1 ? "longest of " + count_text(stalls, "stall") : "longest stall",
                       short_name(top, longest.stack.front()),
                       place_text(top.profile.functions[longest.stack.front()])));
  }
  for (const Finding& finding : findings(top.profile, top.attribution)) {
    if (share_of(finding.time) < kLeastFindingShare) break;
    advise(percent_text(finding.time, top.total), fmt::format("is {}:", finding.advice));
    for (const HotSpot& line :
         std::span(finding.lines).first(std::min(finding.lines.size(), kLinesOfFinding))) {
      print_line(fmt::format("{:10}{} {} at {}", "", percent_text(line.own, top.total),
                             short_name(top, line.function), place_text(line.file, line.line)));
    }
  }
  for (const OnTier& each : kOnTiers) {
    if (const Nanos time = time_in(top, each.tier); share_of(time) >= each.least_share)
      advise(percent_text(time, top.total), fmt::format("is {}{}", each.text, next_step_for(top, each.tier)));
  }
  const JitSummary jit = summarize_jit(top.profile);
  if (!jit.rows.empty() && jit.rows[0].deopt_spread.most >= kDeoptLoop) {
    const JitRow& row = jit.rows[0];
    const DeoptSite cause = main_cause(top.profile, row);
    const Frame& site = top.profile.frames[cause.frame];
    advise(fmt::format("{}x", row.deopt_spread.most),
           fmt::format("{} was deoptimized{}, most often for \"{}\" at {}; see `jitscope jit`",
                       short_name(top, row.function), row.deopt_spread.threads > 1 ? " on one thread" : "",
                       cause.reason, place_text(top.profile.texts[site.file], site.line)));
  }
}

// The largest nodes, which always include their parents.
std::vector<TreeNode> prune(const Top& top) {
  std::vector<size_t> order(top.tree.size());
  for (size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return top.tree[a].total > top.tree[b].total; });
  order.resize(first_rows(order, top.report, kTreeRows).size());
  std::sort(order.begin(), order.end());
  std::vector<TreeNode> nodes;
  nodes.reserve(order.size());
  for (const size_t index : order) nodes.push_back(top.tree[index]);
  return nodes;
}

// An only child is not indented, or real stacks would run off the screen.
void print_tree(const Top& top) {
  const std::vector<TreeNode> nodes = prune(top);
  const auto has_later_sibling = [&](size_t index) {
    size_t next = index + 1;
    while (next < nodes.size() && nodes[next].depth > nodes[index].depth) ++next;
    return next < nodes.size() && nodes[next].depth == nodes[index].depth;
  };
  print_line();
  print_heading(top.options.tree ? "Calls: each function is called by the one above"
                                 : "Callers: each function calls the one above");
  Table table({">total", !top.options.tree ? "" : top.hides_native ? ">own" : ">self", "function"});
  std::vector<std::string> indents = {""};  // For the children of the last node at each depth.
  for (size_t i = 0; i < nodes.size(); ++i) {
    const TreeNode& node = nodes[i];
    const bool is_last = !has_later_sibling(i);
    const bool is_only = is_last && (i == 0 || nodes[i - 1].depth < node.depth);
    indents.resize(node.depth + 1);
    const std::string indent = indents.back();
    indents.push_back(indent + (is_only ? "" : is_last ? "  " : "│ "));
    const Function& function = top.profile.functions[node.function];
    table.add({percent_text(node.total, top.total),
               top.options.tree ? percent_text(top.hides_native ? node.own : node.self, top.total) : "",
               fmt::format("{}{}{}  {}", indent,
                           is_only   ? ""
                           : is_last ? "└ "
                                     : "├ ",
                           short_name(top, node.function), place_text(function))});
  }
  table.print();
  if (nodes.size() < top.tree.size()) {
    print_line(fmt::format("  {} left out; see --limit and --focus",
                           count_text(top.tree.size() - nodes.size(), "smaller row")));
  }
}

}  // namespace

void print_top_text(const Top& top) {
  if (top.profile.samples.empty()) {
    print_line(
        "No samples. Widen the selection, or record a longer run or with a higher --hz; --wall also samples "
        "waiting.");
    return;
  }
  print_overview(top);
  if (!top.tree.empty()) return print_tree(top);
  if (top.options.by != GroupBy::function) return print_top_groups(top);
  print_flat(top);
  if (!top.options.lines && !top.options.native && top.profile.measure.is_time()) print_advice(top);
}

}  // namespace jitscope::cli
