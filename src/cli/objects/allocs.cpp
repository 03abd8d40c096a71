#include <fmt/core.h>

#include <algorithm>

#include "cli/objects/object_report.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kRows = 20;
constexpr size_t kStackRows = 8;

struct Allocs {
  const Profile& profile;
  Grouping grouping;
  GroupBy by;
  std::vector<Site> sites = group_allocations(profile, grouping);
  Nanos time = allocation_time(profile);

  double sum(double Site::*part) const {
    double total = 0;
    for (const Site& site : sites) total += site.*part;
    return total;
  }

  // Another tool's file may have neither.
  std::optional<uint64_t> count(double objects) const {
    return objects == 0 && profile.is_imported() ? std::nullopt : std::optional(whole(objects));
  }

  std::optional<uint64_t> rate(double bytes) const {
    if (time == 0 && profile.is_imported()) return std::nullopt;
    return whole(bytes * 1e9 / static_cast<double>(std::max<Nanos>(time, 1)));
  }
};

void print_allocs_json(const Allocs& allocs, const ReportOptions& report) {
  JsonWriter json;
  json.object([&] {
    write_sampling(json, allocs.profile);
    json.field("count", allocs.count(allocs.sum(&Site::count)));
    json.field("bytes", whole(allocs.sum(&Site::bytes)));
    json.field("duration_ns", allocs.time);
    json.objects("rows", first_rows(allocs.sites, report), [&](const Site& site) {
      write_site(json, allocs.profile, site, allocs.grouping);
      json.field("count", allocs.count(site.count));
      json.field("bytes", whole(site.bytes));
      json.field("bytes_per_second", allocs.rate(site.bytes));
      json.field("young_share", site.young_share);
      json.field("samples", site.objects.size());
    });
  });
  print_json(json);
}

void print_allocs_text(const Allocs& allocs, const ReportOptions& report) {
  if (allocs.sites.empty())
    return print_line("No allocation was sampled in the selected part of the recording.");
  print_allocation_overview(allocs.profile);
  const uint64_t total = whole(allocs.sum(&Site::bytes));
  SiteTable table(allocs.profile, allocs.grouping,
                  {">share", ">bytes", ">rate", ">count", ">nursery", ">samples"}, allocs.by);
  for (const Site& site :
       first_rows(allocs.sites, report, allocs.grouping == Grouping::stack ? kStackRows : kRows)) {
    const auto rate = allocs.rate(site.bytes);
    const auto count = allocs.count(site.count);
    table.add({percent_text(whole(site.bytes), total), size_text(whole(site.bytes)),
               rate ? size_text(*rate) + "/s" : "?", count ? number_text(*count) : "?",
               site.young_share ? fmt::format("{:.0f}%", 100 * *site.young_share) : "?",
               number_text(site.objects.size())},
              site);
  }
  table.print(allocs.sites.size());
}

}  // namespace

int run_allocs(const ReportOptions& report, const ObjectOptions& options) {
  Profile profile = open_allocations(report);
  replace_functions_by_groups(profile, options.by);
  (report.json ? print_allocs_json : print_allocs_text)({profile, options.grouping, options.by}, report);
  return 0;
}

}  // namespace jitscope::cli
