#include "cli/page/objects.h"

#include "analysis/objects/leak_verdict.h"
#include "analysis/objects/live_heap.h"
#include "analysis/objects/native_blocks.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

// Down to three digits, so that many objects share a row.
uint64_t rounded(uint64_t age) {
  uint64_t unit = 1;
  while (age / unit >= 1000) unit *= 10;
  return age / unit * unit;
}

void write_leaks(PageWriter& json, const Profile& profile, PageNames& names) {
  const std::vector<Site> sites = group_for_leaks(profile, Grouping::site);
  const Leaks leaks = find_leaks(profile, sites);
  json.array("leakNotes", [&] {
    if (leaks.rows.empty()) json.value(verdict_text(leaks));
    for (const std::string& doubt : leaks.doubts) json.value("Warning: " + doubt + '.');
  });
  json.objects("leaks", leaks.rows, [&](const Leak& leak) {
    json.field("type", leak.site->type->name);
    json.field("fn", names.function(leak.site->places[0].function));
    json.field("bytes", leak.bytes);
    json.field("rate", leak.bytes_per_second);
  });
}

}  // namespace

void PageObjects::on_allocation(ProcessId process, const AllocationPoint& at) { curves_[process].add(at); }

void PageObjects::on_life(const Profile& profile, const Life& life) {
  if (!filter_.keeps(profile, life)) return;
  const AllocationPoint& born = life.born;
  const auto size = static_cast<double>(life.size);
  curves_[profile.threads[born.thread].process].add(life);
  births_.add(born.time, {born.thread, born.stack, life.type}, {1, size});
  lives_.add(born.time,
             {born.thread, life.type, rounded(life.last.clock - born.clock), life.is_alive ? 1U : 0U},
             {1, size});
}

void PageObjects::write(PageWriter& json, Profile& profile, PageNames& names) {
  const bool is_exact = !lives_.empty();
  for (const Allocation& object : profile.allocations) {
    births_.add(object.time, {object.thread, object.stack, object.type}, {object.count(), object.bytes()});
    if (is_exact || !object.is_followed) continue;
    lives_.add(object.time,
               {object.thread, object.type, rounded(age_of(profile, object)), object.is_alive() ? 1U : 0U},
               {object.count(), object.bytes()});
  }
  if (births_.empty()) return;
  births_.change_key(1, [&](uint64_t stack) { return names.stack(static_cast<StackId>(stack)); });
  json.object("allocations", [&] { births_.write(json, {"thread", "stack", "type"}, {"count", "bytes"}); });
  json.array("types", [&] {
    for (uint32_t id = 0; id < profile.types.size(); ++id) json.value(profile.types[id].name);
  });
  if (lives_.empty()) return;

  for (auto* objects : {&profile.allocations, &profile.carried})
    std::erase_if(*objects, [](const Allocation& object) { return !object.is_followed; });
  json.object("lives", [&] {
    uint64_t bound = 0;
    for (const TraceSummary& trace : profile.traces) bound = std::max(bound, trace.error_bound);
    json.field("precision", shows_native(profile) ? "free"
                            : !is_exact           ? "gc"
                            : bound == 0          ? "exact"
                                                  : "bounded");
    json.field("errorBound", bound);
    lives_.write(json, {"thread", "type", "age", "alive"}, {"count", "bytes"});
  });
  json.array("liveHeaps", [&] { write_live_heap(json, profile); });
  write_leaks(json, profile, names);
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
