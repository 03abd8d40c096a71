#include "cli/page/objects.h"

#include "analysis/objects/leak_verdict.h"
#include "analysis/objects/lifetimes.h"
#include "analysis/objects/live_heap.h"
#include "analysis/objects/native_blocks.h"
#include "cli/objects/exact_lifetimes.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

// Down to three digits, so that many objects share a row.
uint64_t rounded(uint64_t age) {
  uint64_t unit = 1;
  while (age / unit >= 1000) unit *= 10;
  return age / unit * unit;
}

bool has_trace(const Profile& profile, ProcessId process) {
  return std::ranges::count(profile.traces, process, &TraceSummary::process) > 0;
}

bool is_traced(const Profile& profile, const Allocation& object) {
  return !object.is_native && has_trace(profile, profile.threads[object.thread].process);
}

void write_leaks(PageWriter& json, const Profile& profile, PageNames& names) {
  const std::vector<Site> sites = group_for_leaks(profile, Grouping::site);
  const Leaks leaks = find_leaks(profile, sites);
  json.field("verdict", leaks.rows.empty() ? verdict_text(leaks) : "");
  json.values("doubts", leaks.doubts);
  json.objects("leaks", leaks.rows, [&](const Leak& leak) {
    json.field("type", leak.site->type->name);
    json.field("fn", names.function(leak.site->places[0].function));
    json.field("bytes", leak.bytes);
    json.field("rate", leak.bytes_per_second);
    json.field("samples", leak.samples);
    std::set<ThreadId> threads;
    for (const Allocation* object : leak.site->objects) threads.insert(object->thread);
    json.values("threads", threads);
  });
}

}  // namespace

void drop_traced_objects_at(size_t limit, Profile& profile) {
  const auto traced = [&](const Allocation& object) { return is_traced(profile, object); };
  if (static_cast<size_t>(std::ranges::count_if(profile.allocations, traced)) < limit) return;
  std::erase_if(profile.allocations, traced);
  std::erase_if(profile.allocation_periods, [&](const AllocationPeriod& period) {
    return !period.is_native && has_trace(profile, period.process);
  });
  profile.add_warning(
      "the heap trace has too many objects for a page to judge their growth; see `jitscope lifetimes "
      "--leaks`");
}

void PageObjects::on_allocation(ProcessId process, const AllocationPoint& at) { curves_[process].add(at); }

void PageObjects::on_life(const Profile& profile, const Life& life) {
  if (!filter_.keeps(profile, life)) return;
  const AllocationPoint& born = life.born;
  const auto size = static_cast<double>(life.size);
  curves_[profile.threads[born.thread].process].add(life);
  births_.add(born.time, {born.thread, born.stack, born.stack, life.type}, {1, size, 0});
  exact_lives_.add(born.time,
                   {born.thread, life.type, rounded(life.last.clock - born.clock), life.is_alive ? 1U : 0U},
                   {1, size, 0});
}

void PageObjects::write(PageWriter& json, Profile& profile, PageNames& names) {
  // The births from the heap traces stand in only for allocations that were dropped.
  if (std::ranges::any_of(profile.allocations,
                          [&](const Allocation& object) { return is_traced(profile, object); }))
    births_ = decltype(births_)();
  const bool is_counted = has_every_object(profile);
  for (const Allocation& object : profile.allocations) {
    const double samples = is_counted || is_traced(profile, object) ? 0 : 1;
    births_.add(object.time, {object.thread, object.stack, site_of(profile, object), object.type},
                {object.count(), object.bytes(), samples});
  }
  if (births_.empty() && profile.allocation_periods.empty()) return;
  for (const size_t key : {1, 2})
    births_.change_key(key, [&](uint64_t stack) { return names.stack(static_cast<StackId>(stack)); });
  json.object("allocations", [&] {
    births_.write(json, {"thread", "stack", "site", "type"}, {"count", "bytes", "samples"});
  });
  json.array("types", [&] {
    for (uint32_t id = 0; id < profile.types.size(); ++id) json.value(profile.types[id].name);
  });
  if (profile.is_imported()) return;

  const std::optional<std::string> warning = drop_unfollowed(profile);
  if (warning) json.field("unfollowed", *warning);
  const bool knows_deaths = !warning || !profile.allocations.empty();
  if (!profile.allocation_periods.empty() && knows_deaths) write_leaks(json, profile, names);
  // The heap traces tell the rest exactly.
  for (auto* objects : {&profile.allocations, &profile.carried})
    std::erase_if(*objects, [&](const Allocation& object) { return is_traced(profile, object); });
  json.array("lives", [&] { write_lives(json, profile); });
  json.array("liveHeaps", [&] { write_live_heap(json, profile); });
}

// Exact lifetimes count allocations and the others count time, so each kind has a table of its own.
void PageObjects::write_lives(PageWriter& json, const Profile& profile) {
  const auto write_table = [&](TimedSums<4, 3>& lives, const char* precision, uint64_t bound,
                               std::string_view check) {
    if (lives.empty()) return;
    json.object([&] {
      json.field("precision", precision);
      json.field("errorBound", bound);
      json.field("check", check);
      lives.write(json, {"thread", "type", "age", "alive"}, {"count", "bytes", "samples"});
    });
  };
  uint64_t bound = 0;
  for (const TraceSummary& trace : profile.traces) bound = std::max(bound, trace.error_bound);
  write_table(exact_lives_, bound == 0 ? "exact" : "bounded", bound, verification_text(profile));

  const double samples = has_every_object(profile) ? 0 : 1;
  TimedSums<4, 3> timed;
  for (const Allocation& object : profile.allocations) {
    timed.add(object.time,
              {object.thread, object.type, rounded(age_of(profile, object)), object.is_alive() ? 1U : 0U},
              {object.count(), object.bytes(), samples});
  }
  write_table(timed, shows_native(profile) ? "free" : "gc", 0, "");
}

void PageObjects::write_live_heap(PageWriter& json, const Profile& profile) const {
  const auto write_curve = [&](const std::string& name, const std::vector<LivePoint>& points) {
    if (points.empty()) return;
    json.object([&] {
      json.field("name", name);
      json.values("time", points, [](const LivePoint& point) { return point.time / 1000; });
      json.values("bytes", points, [](const LivePoint& point) { return std::llround(point.bytes); });
    });
  };
  write_curve(shows_native(profile) ? "Native memory" : "Live heap", live_heap(profile));
  for (const auto& [process, curve] : curves_) {
    std::vector<LivePoint> points;
    for (const HeapCurve::Point& point : curve.points())
      points.push_back({point.at.time, static_cast<double>(point.live)});
    write_curve(curves_.size() == 1 ? "Reachable heap"
                                    : "Heap of " + std::to_string(profile.processes[process].identity.pid),
                points);
  }
}

}  // namespace jitscope::cli
