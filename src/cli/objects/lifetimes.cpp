#include "analysis/objects/lifetimes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/objects/live_heap.h"
#include "base/error.h"
#include "cli/objects/exact_lifetimes.h"
#include "cli/objects/object_report.h"
#include "cli/objects/waste.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kLifetimeRows = 15;
constexpr size_t kObjectRows = 40;
constexpr size_t kLiveHeapRows = 10;

// The bytes of dead objects, by the least power of ten nanoseconds above their age.
struct Histogram {
  std::map<Nanos, double> dead;
  double alive = 0;

  explicit Histogram(const Profile& profile) {
    constexpr Nanos kShortest = 100'000;
    for (const Allocation& object : profile.allocations) {
      Nanos limit = kShortest;
      for (const Nanos age = age_of(profile, object); limit <= age && limit < UINT64_MAX / 10;) limit *= 10;
      (object.is_alive() ? alive : dead[limit]) += object.bytes();
    }
    if (dead.empty()) return;
    for (Nanos limit = dead.begin()->first; limit < dead.rbegin()->first; limit *= 10)
      dead.try_emplace(limit);
  }
};

const char* precision_of(const Profile& profile) { return shows_native(profile) ? "free" : "gc"; }

void print_lifetimes_json(const Profile& profile, const ReportOptions& report, Grouping grouping) {
  const std::vector<Site> sites = group_allocations(profile, grouping);
  JsonWriter json;
  json.object([&] {
    json.field("precision", precision_of(profile));
    write_sampling(json, profile);
    json.objects("rows", first_rows(sites, report), [&](const Site& site) {
      const Lifetimes lifetimes = summarize_lifetimes(profile, site.objects);
      write_site(json, profile, site, grouping);
      json.field("count", whole(site.count));
      json.field("bytes", whole(site.bytes));
      json.field("alive", whole(lifetimes.alive));
      json.field("alive_bytes", whole(lifetimes.alive_bytes));
      write_percentiles(json, lifetimes.time, "ns");
      if (shows_native(profile)) {
        json.field("freed", whole(lifetimes.died_old));
      } else {
        json.field("died_young", whole(lifetimes.died_young));
        json.field("died_old", whole(lifetimes.died_old));
        json.field("promoted", whole(lifetimes.promoted));
        write_percentiles(json, lifetimes.collections, "collections");
      }
      json.field("samples", site.objects.size());
    });
    json.objects("histogram", Histogram(profile).dead, [&](const auto& bucket) {
      json.field("below_ns", bucket.first);
      json.field("bytes", whole(bucket.second));
    });
    json.objects("live_heap", live_heap(profile), [&](const LivePoint& point) {
      json.field("time_ns", point.time);
      json.field("bytes", whole(point.bytes));
      json.field("full", point.is_full);
    });
  });
  print_json(json);
}

void print_histogram(const Profile& profile) {
  const Histogram histogram(profile);
  double total = histogram.alive;
  double longest = histogram.alive;
  for (const auto& [limit, bytes] : histogram.dead) {
    total += bytes;
    longest = std::max(longest, bytes);
  }
  Table table({">freed within", ">bytes", ">share", ""});
  const auto add = [&](const std::string& label, double bytes) {
    table.add(
        {label, size_text(whole(bytes)), percent_text(whole(bytes), whole(total)), bar(bytes, longest)});
  };
  for (const auto& [limit, bytes] : histogram.dead) add(duration_text(limit), bytes);
  add("alive", histogram.alive);
  print_line();
  print_heading("Lifetimes");
  table.print();
}

void print_live_heap(const Profile& profile) {
  const std::vector<LivePoint> points = live_heap(profile);
  if (points.empty()) return;
  // Each row shows the lowest point of its part, which has the least garbage.
  std::vector<LivePoint> shown;
  const size_t rows = std::min(points.size(), kLiveHeapRows);
  const auto is_lower = [](const LivePoint& a, const LivePoint& b) { return a.bytes < b.bytes; };
  for (size_t row = 0; row < rows; ++row) {
    const auto start = [&](size_t part) { return points.data() + points.size() * part / rows; };
    shown.push_back(*std::min_element(start(row), start(row + 1), is_lower));
  }
  const double longest = std::max_element(shown.begin(), shown.end(), is_lower)->bytes;
  const bool is_native = shows_native(profile);
  Table table({">at", ">live", is_native ? "" : "after", ""});
  for (const LivePoint& point : shown) {
    table.add({duration_text(point.time), size_text(whole(point.bytes)),
               is_native       ? ""
               : point.is_full ? "full"
                               : "minor",
               bar(point.bytes, longest)});
  }
  print_line();
  print_heading(is_native ? "Live native memory (the least in each tenth of the time)"
                          : "Live heap after collections (a minor one leaves old garbage)");
  table.print();
}

std::string share_text(double count, const Site& site) {
  return fmt::format("{:.0f}%", 100 * count / site.count);
}

std::string age_text(std::optional<Nanos> age) { return age ? duration_text(*age) : "alive"; }

void print_block_fates(const Profile& profile, const std::vector<Site>& sites, const ReportOptions& report,
                       Grouping grouping) {
  print_heading("Fates (a life ends at the call of free)");
  SiteTable table(profile, grouping, {">bytes", ">freed", ">alive", ">p50", ">p90"});
  for (const Site& site : first_rows(sites, report, kLifetimeRows)) {
    const Lifetimes lifetimes = summarize_lifetimes(profile, site.objects);
    table.add({size_text(whole(site.bytes)), share_text(lifetimes.died_old, site),
               share_text(lifetimes.alive, site), age_text(lifetimes.time[0]), age_text(lifetimes.time[1])},
              site);
  }
  table.print(sites.size());
}

void print_object_fates(const Profile& profile, const std::vector<Site>& sites, const ReportOptions& report,
                        Grouping grouping) {
  print_heading("Fates (a life ends at the collection that frees it; GCs = collections survived)");
  SiteTable table(profile, grouping,
                  {">bytes", ">died young", ">died old", ">alive", ">p50", ">p90", ">p50 GCs", ">p90 GCs"});
  for (const Site& site : first_rows(sites, report, kLifetimeRows)) {
    const Lifetimes lifetimes = summarize_lifetimes(profile, site.objects);
    const auto share = [&](double count) { return share_text(count, site); };
    const auto survived = [&](size_t i) {
      return lifetimes.collections[i] ? number_text(*lifetimes.collections[i]) : "alive";
    };
    table.add({size_text(whole(site.bytes)), share(lifetimes.died_young), share(lifetimes.died_old),
               share(lifetimes.alive), age_text(lifetimes.time[0]), age_text(lifetimes.time[1]), survived(0),
               survived(1)},
              site);
  }
  table.print(sites.size());
}

void print_lifetimes_text(const Profile& profile, const ReportOptions& report, Grouping grouping) {
  const std::vector<Site> sites = group_allocations(profile, grouping);
  if (sites.empty()) return print_line("No allocation was sampled in the selected part of the recording.");
  print_allocation_overview(profile);
  (shows_native(profile) ? print_block_fates : print_object_fates)(profile, sites, report, grouping);
  print_histogram(profile);
  print_live_heap(profile);
}

const std::string& function_name(const Profile& profile, const Allocation& object) {
  return profile.function_of(profile.stacks[site_of(profile, object)].frame).name;
}

void print_objects_as_json(const Profile& profile, const ReportOptions& report) {
  JsonWriter json;
  json.object([&] {
    json.field("precision", precision_of(profile));
    json.field("unit", "ns");
    json.objects("rows", first_rows(profile.allocations, report), [&](const Allocation& object) {
      json.field("id", object.id);
      json.field("pid", profile.pid_of(object.thread));
      json.field("type", profile.types[object.type].name);
      json.field("name", function_name(profile, object));
      json.field("size", object.size);
      json.field("born", object.time);
      json.field("died", object.is_alive() ? std::nullopt : std::optional(object.died));
      json.field("collections", collections_survived(profile, object));
      json.field("promoted", object.is_promoted);
      json.field("weight", object.count());
    });
  });
  print_json(json);
}

void print_objects_as_text(const Profile& profile, const ReportOptions& report) {
  Table table({">id", ">size", ">born", ">died", ">GCs", "type", "function"});
  const auto rows = first_rows(profile.allocations, report, kObjectRows);
  for (const Allocation& object : rows) {
    table.add({std::to_string(object.id), size_text(object.size), duration_text(object.time),
               object.is_alive() ? "alive" : duration_text(object.died),
               number_text(collections_survived(profile, object)), profile.types[object.type].name,
               function_name(profile, object)});
  }
  table.print();
  if (const size_t left = profile.allocations.size() - rows.size())
    print_line(fmt::format("  and {}; see --limit", count_text(left, "later object")));
}

void require_deaths(Profile& profile) {
  const std::optional<std::string> warning = drop_unfollowed(profile);
  if (!warning) return;
  if (profile.allocations.empty()) {
    throw Error(
        "the runtime did not report the deaths of these objects; `jitscope info` says why, and `jitscope "
        "allocs` shows their births");
  }
  print_warning(*warning);
}

}  // namespace

int run_lifetimes(const ReportOptions& report, const ObjectOptions& options) {
  if (options.waste) return run_waste(report, options.grouping);
  ExactLifetimes sums(report.selection, options.grouping);
  LifeList list(report.selection);
  LifeSink* lives = options.leaks ? nullptr : options.objects ? static_cast<LifeSink*>(&list) : &sums;
  OpenAllocations opened = open_allocations(report, options, lives);
  Profile& profile = opened.profile;
  require_recording(profile, report, "deaths of objects");
  // A verdict on one kind of memory would read as one on both.
  const bool judges_both = options.leaks && !report.json && !opened.native.periods.empty();
  if (!judges_both) mention_native(opened);
  if (lives != nullptr && !shows_native(profile) && is_exact(profile, report.selection)) {
    if (options.objects) print_exact_objects(profile, list.take(profile), report);
    if (!options.objects) print_exact_lifetimes(profile, sums, report, options.grouping);
    return 0;
  }
  require_deaths(profile);
  if (options.objects) {
    (report.json ? print_objects_as_json : print_objects_as_text)(profile, report);
  } else {
    (options.leaks ? print_leaks
     : report.json ? print_lifetimes_json
                   : print_lifetimes_text)(profile, report, options.grouping);
  }
  if (!judges_both) return 0;
  exchange(profile, opened.native);
  require_deaths(profile);
  print_line();
  print_leaks(profile, report, options.grouping);
  return 0;
}

}  // namespace jitscope::cli
