#include <fmt/core.h>

#include <algorithm>

#include "cli/common/report.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kMarkerRows = 20;
constexpr size_t kTextWidth = 48;

void print_markers_json(const Profile& profile, const ReportOptions& report) {
  JsonWriter json;
  json.object([&] {
    json.objects("rows", first_rows(profile.markers, report), [&](const UserMarker& marker) {
      json.field("name", profile.texts[marker.name]);
      json.field("detail", profile.texts[marker.detail]);
      json.field("start_ns", marker.time);
      json.field("duration_ns", marker.duration);
      json.field("pid", profile.pid_of(marker.thread));
      json.field("tid", profile.threads[marker.thread].tid);
    });
  });
  print_json(json);
}

void print_markers_text(const Profile& profile, const ReportOptions& report) {
  if (profile.markers.empty()) {
    return print_line(
        "No marker is in the selected part of the recording. A program on Node sets them with "
        "performance.mark and performance.measure, and a host of the C API with jitscope_mark.");
  }
  print_processes(profile);
  print_heading(count_text(profile.markers.size(), "marker") +
                "; give a name to --from and --to to see what ran then");
  Table table({">start", ">lasts", "name", "detail", "thread"});
  const auto shown = first_rows(profile.markers, report, kMarkerRows);
  for (const UserMarker& marker : shown) {
    table.add({fmt::format("{:.6f}s", static_cast<double>(marker.time) / 1e9),
               marker.duration ? duration_text(*marker.duration) : "",
               shorten(profile.texts[marker.name], kTextWidth),
               shorten(profile.texts[marker.detail], kTextWidth), profile.threads[marker.thread].name});
  }
  table.print();
  if (shown.size() < profile.markers.size()) {
    print_line(fmt::format("and {}; --limit shows more",
                           count_text(profile.markers.size() - shown.size(), "later one")));
  }
}

}  // namespace

int run_markers(const ReportOptions& report) {
  Profile profile = open_profile(report);
  std::stable_sort(profile.markers.begin(), profile.markers.end(),
                   [](const UserMarker& a, const UserMarker& b) { return a.time < b.time; });
  (report.json ? print_markers_json : print_markers_text)(profile, report);
  return 0;
}

}  // namespace jitscope::cli
