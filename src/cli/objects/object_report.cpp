#include "cli/objects/object_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/error.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kNameWidth = 44;
constexpr size_t kStackDepth = 8;

Function function_at(const Profile& profile, const SitePlace& place) {
  Function function = profile.functions[place.function];
  if (place.line == 0) return function;
  return {function.name, profile.texts[place.file], place.line, 0, function.kind};
}

// In a mixed stack, the runtime's frames must not crowd out the program's own.
std::vector<SitePlace> shown_places(const Profile& profile, std::vector<SitePlace> places) {
  const auto is_native = [&](const SitePlace& place) {
    return profile.functions[place.function].kind != FunctionKind::managed;
  };
  if (places.size() > kStackDepth && !std::all_of(places.begin(), places.end(), is_native))
    places.erase(std::remove_if(places.begin() + kStackDepth / 2, places.end(), is_native), places.end());
  places.resize(std::min(places.size(), kStackDepth));
  return places;
}

std::vector<std::string> with_site(std::vector<std::string> headings, Grouping grouping, GroupBy by) {
  if (by != GroupBy::function) {
    headings.emplace_back(by == GroupBy::file ? "file" : "package");
    return headings;
  }
  if (grouping != Grouping::function) headings.emplace_back("type");
  if (grouping != Grouping::type) headings.insert(headings.end(), {"function", "where"});
  return headings;
}

std::string rate_text(const Profile& profile) {
  if (has_every_object(profile)) return "every object was recorded";
  return "estimated from " + count_text(profile.allocations.size(), "sample");
}

void print_process_shares(const Profile& profile, double total) {
  constexpr size_t kCommandWidth = 70;
  std::map<ProcessId, double> shares;
  for (const Allocation& object : profile.allocations)
    shares[profile.threads[object.thread].process] += object.bytes();
  if (shares.size() < 2) return;
  Table table({">share", ">bytes", ">pid", "process"});
  for (const auto& [id, bytes] : shares) {
    const format::Process& process = profile.processes[id].identity;
    table.add({percent_text(whole(bytes), whole(total)), size_text(whole(bytes)), std::to_string(process.pid),
               shorten(command_text(process.command), kCommandWidth)});
  }
  table.print();
  print_line();
}

}  // namespace

OpenAllocations open_allocations(const ReportOptions& report, const ObjectOptions& options, LifeSink* lives) {
  Profile profile = open_profile(
      report, {.parts = {.allocations = true, .lives = lives, .native = true}, .wants_allocations = true});
  SetAside blocks = set_native_aside(profile);
  const bool has_objects =
      !profile.allocation_periods.empty() || (lives != nullptr && !profile.traces.empty());
  if (has_objects && !options.native) return {std::move(profile), std::move(blocks)};
  if (blocks.periods.empty()) {
    throw Error(
        report.name() +
        (options.native
             ? " has no native allocations; record them with `jitscope record --native-allocs -- COMMAND`"
             : " has no allocations; record them with `jitscope record --allocs -- COMMAND`"));
  }
  exchange(profile, blocks);
  if (has_objects && !report.json)
    print_notice(
        "the report without --native counts some of this memory too, such as the contents of array buffers; "
        "do not add the two");
  return {std::move(profile)};
}

void mention_native(const OpenAllocations& opened) {
  if (!opened.native.periods.empty())
    print_notice("the recording has native allocations too; see them with --native");
}

uint64_t whole(double estimate) { return static_cast<uint64_t>(std::round(std::clamp(estimate, 0.0, 1e19))); }

void print_allocation_overview(const Profile& profile) {
  double count = 0;
  double bytes = 0;
  for (const Allocation& object : profile.allocations) {
    count += object.count();
    bytes += object.bytes();
  }
  print_heading(shorten(command_text(profile.session.command), 100));
  if (profile.is_imported()) {
    print_line(
        fmt::format("{} of {}, as the file estimates it", size_text(whole(bytes)), profile.measure.name));
    return print_line();
  }
  print_line(fmt::format("{} in {} over {}; {}", size_text(whole(bytes)),
                         count_text(whole(count), shows_native(profile) ? "native block" : "object"),
                         duration_text(allocation_time(profile)), rate_text(profile)));
  print_line();
  print_process_shares(profile, bytes);
}

void write_sampling(JsonWriter& json, const Profile& profile) {
  const AllocationPeriod& period = profile.allocation_periods.front();
  const bool is_by_bytes = period.interval != 0;
  json.field("memory", period.is_native ? "native" : "managed");
  json.field("interval", is_by_bytes ? std::optional(period.interval) : std::nullopt);
  // Through its shortest text, so that 0.001 does not come out with a float's error.
  json.field("probability",
             is_by_bytes || profile.is_imported()
                 ? std::nullopt
                 : std::optional(std::strtod(fmt::format("{}", period.probability).c_str(), nullptr)));
  json.field("samples", profile.allocations.size());
}

void write_site(JsonWriter& json, const Profile& profile, const Site& site, Grouping grouping) {
  if (site.type != nullptr) {
    constexpr std::array kCoarseNames = {"object", "string", "script", "other"};
    const auto given = [](const std::string& name) {
      return name.empty() ? std::nullopt : std::optional(name);
    };
    json.field("type", site.type->name);
    json.field("class_name", given(site.type->class_name));
    json.field("descriptive_name", given(site.type->descriptive_name));
    json.field("type_name", given(site.type->type_name));
    json.field("coarse_type", kCoarseNames[static_cast<size_t>(site.type->coarse)]);
  } else {
    json.field("type", nullptr);
  }
  write_places(json, profile, site.places, grouping);
}

void write_places(JsonWriter& json, const Profile& profile, const std::vector<SitePlace>& places,
                  Grouping grouping) {
  if (places.empty()) return json.field("name", nullptr);
  write_function(json, function_at(profile, places.front()));
  if (grouping != Grouping::stack) return;
  json.objects("stack", places,
               [&](const SitePlace& place) { write_function(json, function_at(profile, place)); });
}

void write_percentiles(JsonWriter& json, const Percentiles& values, const char* unit) {
  for (size_t i = 0; i < values.size(); ++i)
    json.field(fmt::format("p{}_{}", kLifetimePercentiles[i], unit), values[i]);
}

SiteTable::SiteTable(const Profile& profile, Grouping grouping, std::vector<std::string> headings, GroupBy by)
    : profile_(profile), by_(by), table_(with_site(std::move(headings), grouping, by)) {}

void SiteTable::add(std::vector<std::string> cells, const Site& site) {
  ++rows_;
  if (site.type != nullptr) cells.push_back(shorten(site.type->name, kNameWidth));
  if (by_ != GroupBy::function) cells.push_back(group_text(profile_.functions[site.places.front().function]));
  if (site.places.empty() || by_ != GroupBy::function) return table_.add(cells);
  const std::vector<SitePlace> places = shown_places(profile_, site.places);
  for (size_t i = 0; i < places.size(); ++i) {
    const Function function = function_at(profile_, places[i]);
    std::vector<std::string> row = i == 0 ? cells : std::vector<std::string>(cells.size());
    row.push_back((i == 0 ? "" : "← ") + shorten(function.name, kNameWidth));
    row.push_back(place_text(function));
    table_.add(row);
  }
}

void SiteTable::print(size_t total_rows) const {
  table_.print();
  if (total_rows > rows_)
    print_line(fmt::format("  and {}; see --limit", count_text(total_rows - rows_, "smaller row")));
}

std::string bar(double part, double longest, const char* mark) {
  constexpr double kWidth = 40;
  std::string text;
  for (uint64_t left = longest > 0 ? whole(kWidth * std::min(part / longest, 1.0)) : 0; left > 0; --left)
    text += mark;
  return text;
}

}  // namespace jitscope::cli
