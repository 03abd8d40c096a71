#include "analysis/objects/leaks.h"

#include <fmt/core.h>

#include "analysis/objects/leak_verdict.h"
#include "cli/objects/object_report.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kLeakRows = 20;

void print_leaks_json(const Profile& profile, const Leaks& leaks, const ReportOptions& report,
                      Grouping grouping) {
  JsonWriter json;
  json.object([&] {
    json.field("precision", leaks.is_native ? "free" : "gc");
    write_sampling(json, profile);
    json.field("full_collections", leaks.full_collections);
    json.field("judged_until_ns", leaks.judged_until);
    json.field("rules_out_bytes", leaks.rules_out ? std::optional(whole(*leaks.rules_out)) : std::nullopt);
    json.objects("rows", first_rows(leaks.rows, report), [&](const Leak& leak) {
      write_site(json, profile, *leak.site, grouping);
      json.field("count", whole(leak.site->count));
      json.field("alive", whole(leak.count));
      json.field("alive_bytes", whole(leak.bytes));
      json.field("growth_bytes", whole(leak.growth));
      json.field("bytes_per_second", whole(leak.bytes_per_second));
      json.field("samples", leak.samples);
    });
  });
  print_json(json);
}

void print_leaks_text(const Profile& profile, const Leaks& leaks, const ReportOptions& report,
                      Grouping grouping) {
  print_allocation_overview(profile);
  if (leaks.rows.empty()) return print_line(verdict_text(leaks));
  const std::string collection = leaks.full_collections == 1
                                     ? "only full collection"
                                     : "last of " + count_text(leaks.full_collections, "full collection");
  print_heading(fmt::format("{} {} into the recording",
                            leaks.is_native ? "Sites of native memory that kept growing up to"
                                            : "Sites that kept growing up to the " + collection + ',',
                            duration_text(*leaks.judged_until)));
  SiteTable table(profile, grouping,
                  {">grew by", ">rate", ">live", leaks.is_native ? ">blocks" : ">objects", ">samples"});
  for (const Leak& leak : first_rows(leaks.rows, report, kLeakRows)) {
    table.add({size_text(whole(leak.growth)), size_text(whole(leak.bytes_per_second)) + "/s",
               size_text(whole(leak.bytes)), number_text(whole(leak.count)), number_text(leak.samples)},
              *leak.site);
  }
  table.print(leaks.rows.size());
}

}  // namespace

void print_leaks(const Profile& profile, const ReportOptions& report, Grouping grouping) {
  const std::vector<Site> sites = group_for_leaks(profile, grouping);
  const Leaks leaks = find_leaks(profile, sites);
  for (const std::string& doubt : leaks.doubts) print_warning(doubt);
  (report.json ? print_leaks_json : print_leaks_text)(profile, leaks, report, grouping);
}

}  // namespace jitscope::cli
