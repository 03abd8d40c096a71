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

double alive_bytes(const Site& site) {
  double bytes = 0;
  for (const Allocation* object : site.objects)
    bytes += object->is_followed && object->is_alive() ? object->bytes() : 0;
  return bytes;
}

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
      if (shows_native(allocs.profile)) json.field("alive_bytes", whole(alive_bytes(site)));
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
  const bool is_native = shows_native(allocs.profile);
  SiteTable table(allocs.profile, allocs.grouping,
                  {">share", ">bytes", ">rate", ">count", is_native ? ">not freed" : ">nursery", ">samples"},
                  allocs.by);
  for (const Site& site :
       first_rows(allocs.sites, report, allocs.grouping == Grouping::stack ? kStackRows : kRows)) {
    const auto rate = allocs.rate(site.bytes);
    const auto count = allocs.count(site.count);
    table.add({percent_text(whole(site.bytes), total), size_text(whole(site.bytes)),
               rate ? size_text(*rate) + "/s" : "?", count ? number_text(*count) : "?",
               is_native          ? size_text(whole(alive_bytes(site)))
               : site.young_share ? fmt::format("{:.0f}%", 100 * *site.young_share)
                                  : "?",
               number_text(site.objects.size())},
              site);
  }
  table.print(allocs.sites.size());
}

}  // namespace

int run_allocs(const ReportOptions& report, const ObjectOptions& options) {
  OpenAllocations opened = open_allocations(report, options);
  replace_functions_by_groups(opened.profile, options.by);
  (report.json ? print_allocs_json : print_allocs_text)({opened.profile, options.grouping, options.by},
                                                        report);
  mention_native(opened);
  return 0;
}

}  // namespace jitscope::cli
