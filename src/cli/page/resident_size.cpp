#include <algorithm>

#include "cli/page/sections.h"

namespace jitscope::cli {

using namespace analysis;

namespace {

// Keeps the highest reading of each run of neighbours.
std::vector<ResidentPoint> thinned(std::span<const ResidentPoint> points) {
  constexpr size_t kMaxPoints = 4000;
  const size_t step = points.size() / kMaxPoints + 1;
  std::vector<ResidentPoint> kept;
  for (size_t i = 0; i < points.size(); i += step)
    kept.push_back(
        std::ranges::max(points.subspan(i, std::min(step, points.size() - i)), {}, &ResidentPoint::bytes));
  return kept;
}

}  // namespace

void write_resident_sizes(PageWriter& json, const Profile& profile) {
  json.array("resident", [&] {
    for (ProcessId id = 0; id < profile.processes.size(); ++id) {
      const std::vector<ResidentPoint> points = thinned(profile.processes[id].resident);
      if (points.empty()) continue;
      json.object([&] {
        json.field("process", id);
        json.field("end", profile.end_of_process(id) / 1000);
        json.values("time", points, [](const ResidentPoint& point) { return point.time / 1000; });
        json.values("bytes", points, [](const ResidentPoint& point) { return point.bytes; });
      });
    }
  });
}

}  // namespace jitscope::cli
