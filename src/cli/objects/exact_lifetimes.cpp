#include "cli/objects/exact_lifetimes.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/objects/exact_report.h"
#include "cli/objects/object_report.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kExactRows = 15;
constexpr size_t kDeathRows = 6;
constexpr size_t kExactObjectRows = 40;
constexpr size_t kHeapRows = 10;

void print_overview(const Profile& profile, const std::vector<const ExactSite*>& sites) {
  double count = 0;
  double bytes = 0;
  for (const ExactSite* site : sites) {
    count += site->site.count;
    bytes += site->site.bytes;
  }
  const uint64_t bound = total_of(profile).error_bound;
  print_heading(shorten(command_text(profile.session.command), 100));
  print_line(fmt::format("{} in {}; lifetimes are {}", size_text(whole(bytes)),
                         count_text(whole(count), "object"),
                         bound == 0 ? "exact" : "right to within " + count_text(bound, "allocation")));
  if (const std::string text = verification_text(profile); !text.empty()) print_line(text);
  print_line();
}

void print_sites(const Profile& profile, const std::vector<const ExactSite*>& sites,
                 const ReportOptions& report, Grouping grouping) {
  print_heading("Lifetimes, in allocations until an object became unreachable");
  SiteTable table(profile, grouping, {">bytes", ">count", ">alive", ">p50", ">p90", ">p99"});
  for (const ExactSite* site : first_rows(sites, report, kExactRows)) {
    std::vector<std::string> cells = {size_text(whole(site->site.bytes)),
                                      number_text(whole(site->site.count)), number_text(site->alive)};
    for (const auto& value : site->allocations.percentiles())
      cells.push_back(value ? number_text(*value) : "alive");
    table.add(cells, site->site);
  }
  table.print(sites.size());
}

void print_deaths(const Profile& profile, const ExactLifetimes& lifetimes, const ReportOptions& report,
                  Grouping grouping) {
  constexpr size_t kPlaces = 2;
  constexpr size_t kWidth = 44;
  std::vector<const ExactSite*> sites = lifetimes.sites();
  std::erase_if(sites, [](const ExactSite* site) { return site->deaths.empty(); });
  if (sites.empty()) return;
  SiteTable table(profile, Grouping::function, {"objects", ">share"});
  for (const ExactSite* site : first_rows(sites, report, kDeathRows)) {
    const Site& born = site->site;
    std::string label = born.type != nullptr ? born.type->name : "all";
    if (grouping != Grouping::type) label += " of " + profile.functions[born.places.front().function].name;
    const auto deaths = lifetimes.deaths_of(*site);
    for (const auto& [places, count] : std::span(deaths).first(std::min(deaths.size(), kPlaces))) {
      table.add(
          {shorten(std::exchange(label, ""), kWidth), percent_text(count, whole(born.count) - site->alive)},
          {.places = *places});
    }
  }
  print_line();
  print_heading("Where they died: the last allocation at which they were reachable");
  table.print(0);
}

void print_histogram(const ExactLifetimes& lifetimes) {
  ExactLifetimes::Bucket alive;
  for (const ExactSite* site : lifetimes.sites())
    alive = {alive.count + site->alive, alive.bytes + site->alive_bytes};
  uint64_t total = alive.bytes;
  uint64_t longest = alive.bytes;
  for (const auto& bucket : lifetimes.histogram()) {
    total += bucket.bytes;
    longest = std::max(longest, bucket.bytes);
  }
  Table table({">dead within", ">count", ">bytes", ">share", ""});
  const auto add = [&](const std::string& label, const ExactLifetimes::Bucket& bucket) {
    table.add({label, number_text(bucket.count), size_text(bucket.bytes), percent_text(bucket.bytes, total),
               bar(static_cast<double>(bucket.bytes), static_cast<double>(longest))});
  };
  for (const auto& [limit, bucket] : histogram_of(lifetimes)) add(number_text(limit), bucket);
  add("alive", alive);
  print_line();
  print_heading("All objects, by allocations");
  table.print();
}

void print_process_heading(const Profile& profile, uint32_t pid, const std::string& text) {
  print_line();
  print_heading(profile.traces.size() > 1 ? fmt::format("{}, in process {}", text, pid) : text);
}

void print_heap(const Profile& profile, uint32_t pid, const std::vector<HeapCurve::Point>& points) {
  std::vector<HeapCurve::Point> shown;
  uint64_t longest = 0;
  const size_t rows = std::min(points.size(), kHeapRows);
  const bool shows_held = shows_held_bytes(profile, pid);
  for (size_t row = 1; row <= rows; ++row) {
    HeapCurve::Point& point = shown.emplace_back(points[points.size() * row / rows - 1]);
    if (!shows_held) point.held = point.live;
    longest = std::max(longest, point.held);
  }
  Table table({">at", ">allocation", ">live", shows_held ? ">held" : "", ""});
  for (const HeapCurve::Point& point : shown) {
    const auto part = [&](uint64_t bytes, const char* mark) {
      return bar(static_cast<double>(bytes), static_cast<double>(longest), mark);
    };
    table.add({duration_text(point.at.time), number_text(point.at.clock), size_text(point.live),
               shows_held ? size_text(point.held) : "",
               part(point.live, "█") + part(point.held - point.live, "░")});
  }
  print_process_heading(profile, pid,
                        shows_held ? "What was live, and what the collector held" : "What was live");
  table.print();
}

void print_nursery(const Profile& profile, uint32_t pid, const std::vector<NurseryModel::Row>& rows) {
  if (rows.empty()) return;
  Table table({">size", ">collections", ">survives", ">share", ""});
  for (const NurseryModel::Row& row : rows) {
    const bool is_large = row.size >= 1U << 20;
    table.add({fmt::format("{} {}", row.size >> (is_large ? 20 : 10), is_large ? "MiB" : "KiB"),
               number_text(row.collections), size_text(row.survived),
               percent_text(row.survived, row.collected),
               bar(static_cast<double>(row.survived), static_cast<double>(row.collected))});
  }
  print_process_heading(profile, pid, "What would survive a nursery of each size");
  table.print();
}

}  // namespace

std::string verification_text(const Profile& profile) {
  const Verification result = total_of(profile).verification;
  if (result.marks == 0) return {};
  return fmt::format("{} of {} agree with {}; {} died too early and {} too late",
                     number_text(result.checked - result.early - result.late),
                     count_text(result.checked, "checked object"), count_text(result.marks, "full mark"),
                     number_text(result.early), number_text(result.late));
}

void print_exact_lifetimes(const Profile& profile, const ExactLifetimes& lifetimes,
                           const ReportOptions& report, Grouping grouping) {
  if (report.json) return print_exact_json(profile, lifetimes, report, grouping);
  const std::vector<const ExactSite*> sites = lifetimes.sites();
  if (sites.empty()) return print_line("No object was born in the selected part of the recording.");
  print_overview(profile, sites);
  print_sites(profile, sites, report, grouping);
  print_deaths(profile, lifetimes, report, grouping);
  print_histogram(lifetimes);
  for (const auto& [pid, points] : heap_points(profile, lifetimes)) print_heap(profile, pid, points);
  for (const auto& [pid, rows] : nursery_rows(profile, lifetimes)) print_nursery(profile, pid, rows);
}

void print_exact_objects(const Profile& profile, const std::vector<Life>& lives,
                         const ReportOptions& report) {
  const auto rows = first_rows(lives, report, kExactObjectRows);
  if (report.json) return print_exact_objects_json(profile, rows);
  Table table({">born", ">died", ">size", "type", "function", "last reachable in"});
  for (const Life& life : rows) {
    table.add({number_text(life.born.clock), life.is_alive ? "alive" : number_text(life.last.clock),
               size_text(life.size), profile.types[life.type].name, function_name(profile, life.born),
               life.is_alive ? "" : function_name(profile, life.last)});
  }
  table.print();
  if (const size_t left = lives.size() - rows.size())
    print_line(fmt::format("  and {}; see --limit", count_text(left, "later object")));
}

}  // namespace jitscope::cli
