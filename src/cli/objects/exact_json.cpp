#include "cli/objects/exact_report.h"
#include "cli/objects/object_report.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

template <class Rows, class Write>
void write_by_process(JsonWriter& json, const char* key, const std::vector<std::pair<uint32_t, Rows>>& all,
                      Write write) {
  std::vector<std::pair<uint32_t, typename Rows::value_type>> rows;
  for (const auto& [pid, own] : all) {
    for (const auto& row : own) rows.emplace_back(pid, row);
  }
  json.objects(key, rows, [&](const auto& row) {
    json.field("pid", row.first);
    write(row.first, row.second);
  });
}

}  // namespace

void write_trace(JsonWriter& json, const Profile& profile) {
  const TraceSummary total = total_of(profile);
  json.field("precision", total.error_bound == 0 ? "exact" : "bounded");
  if (total.error_bound != 0) json.field("error_bound", total.error_bound);
  json.field("unit", "allocations");
  json.field("complete", total.has_end);
  json.field("events", total.events);
  json.field("inconsistencies", total.inconsistencies);
  std::vector<std::pair<uint32_t, Inconsistency>> listed;
  for (const TraceSummary& trace : profile.traces) {
    for (const Inconsistency& found : trace.first_inconsistencies)
      listed.emplace_back(pid_of(profile, trace), found);
  }
  json.objects("first_inconsistencies", listed, [&](const auto& entry) {
    json.field("pid", entry.first);
    json.field("position", entry.second.position);
    json.field("message", entry.second.what);
  });
  if (total.verification.marks == 0) return json.field("verification", nullptr);
  json.object("verification", [&] {
    json.field("marks", total.verification.marks);
    json.field("checked", total.verification.checked);
    json.field("early", total.verification.early);
    json.field("late", total.verification.late);
  });
}

void print_exact_json(const Profile& profile, const ExactLifetimes& lifetimes, const ReportOptions& report,
                      Grouping grouping) {
  const std::vector<const ExactSite*> sites = lifetimes.sites();
  JsonWriter json;
  json.object([&] {
    write_trace(json, profile);
    json.objects("rows", first_rows(sites, report), [&](const ExactSite* site) {
      write_site(json, profile, site->site, grouping);
      json.field("count", whole(site->site.count));
      json.field("bytes", whole(site->site.bytes));
      json.field("alive", site->alive);
      json.field("alive_bytes", site->alive_bytes);
      write_percentiles(json, site->allocations.percentiles(), "allocations");
      write_percentiles(json, site->bytes.percentiles(), "bytes");
      write_percentiles(json, site->time.percentiles(), "ns");
      json.field("rounded", site->allocations.is_rounded());
      json.objects("last_reachable", lifetimes.deaths_of(*site), [&](const auto& death) {
        write_places(json, profile, *death.first, grouping);
        json.field("count", death.second);
      });
    });
    json.objects("histogram", histogram_of(lifetimes), [&](const auto& row) {
      json.field("below_allocations", row.first);
      json.field("count", row.second.count);
      json.field("bytes", row.second.bytes);
    });
    write_by_process(
        json, "live_heap", heap_points(profile, lifetimes), [&](uint32_t pid, const HeapCurve::Point& point) {
          json.field("allocation", point.at.clock);
          json.field("time_ns", point.at.time);
          json.field("bytes", point.live);
          json.field("held_bytes", shows_held_bytes(profile, pid) ? std::optional(point.held) : std::nullopt);
        });
    write_by_process(json, "nursery", nursery_rows(profile, lifetimes),
                     [&](uint32_t /*pid*/, const NurseryModel::Row& row) {
                       json.field("size", row.size);
                       json.field("collections", row.collections);
                       json.field("collected_bytes", row.collected);
                       json.field("survived_bytes", row.survived);
                     });
  });
  print_json(json);
}

void print_exact_objects_json(const Profile& profile, std::span<const Life> lives) {
  JsonWriter json;
  json.object([&] {
    write_trace(json, profile);
    json.objects("rows", lives, [&](const Life& life) {
      json.field("id", life.id);
      json.field("pid", profile.pid_of(life.born.thread));
      json.field("type", profile.types[life.type].name);
      json.field("name", function_name(profile, life.born));
      json.field("size", life.size);
      json.field("born", life.born.clock);
      json.field("died", life.is_alive ? std::nullopt : std::optional(life.last.clock));
      json.field("freed", life.freed == Life::kNever ? std::nullopt : std::optional(life.freed));
      json.field("last_reachable", life.is_alive
                                       ? std::nullopt
                                       : std::optional<std::string_view>(function_name(profile, life.last)));
    });
  });
  print_json(json);
}

}  // namespace jitscope::cli
