#include "interop/output/exporters.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace jitscope::interop {

namespace {

template <std::string (*kWrite)(const analysis::Profile&)>
Export without_warning(const analysis::Profile& profile) {
  return {kWrite(profile)};
}

}  // namespace

std::span<const Exporter> exporters() {
  static constexpr std::array kExporters = {
      Exporter{"pprof",
               without_warning<export_pprof>,
               "go tool pprof -http=localhost: {}",
               {.allocations = true, .native = true}},
      Exporter{"otlp",
               without_warning<export_otlp>,
               "post {} to an OTLP server's /v1development/profiles, as application/x-protobuf",
               {.allocations = true, .native = true}},
      Exporter{"firefox",
               without_warning<export_firefox>,
               "load {} in the Firefox Profiler",
               {.timeline = true, .allocations = true}},
      Exporter{"collapsed", without_warning<export_collapsed>, "flamegraph.pl {} > flames.svg"},
      Exporter{"chrome",
               export_chrome,
               "load {} in Perfetto, or the Performance panel of Chrome's DevTools",
               {.timeline = true, .allocations = true}},
      Exporter{"speedscope",
               without_warning<export_speedscope>,
               "speedscope {}",
               {.timeline = true, .allocations = true}},
      Exporter{"cpuprofile", export_cpuprofile,
               "open {} in VS Code, or the Performance panel of Chrome's DevTools"},
      Exporter{"svg", without_warning<export_svg>, "open {} in a browser"},
      Exporter{"perf-map",
               export_perf_map,
               "copy {} to /tmp/perf-PID.map, and run perf report",
               {.code_history = true}},
      Exporter{"jitdump",
               export_jitdump,
               "put {} in place of the process's jit-PID.dump, and run perf inject --jit",
               {.code_history = true}},
  };
  return kExporters;
}

std::string distinct_name(const analysis::Function& function) {
  if (!function.name.starts_with('(') || function.kind != analysis::FunctionKind::managed)
    return function.name;
  return fmt::format("{} {}:{}", function.name, function.file.substr(function.file.rfind('/') + 1),
                     function.line);
}

std::map<analysis::ThreadId, std::vector<const analysis::Sample*>> samples_by_thread(
    const analysis::Profile& profile) {
  std::map<analysis::ThreadId, std::vector<const analysis::Sample*>> threads;
  for (const analysis::Sample& sample : profile.samples) threads[sample.thread].push_back(&sample);
  for (auto& [id, samples] : threads)
    std::stable_sort(samples.begin(), samples.end(), [](auto* a, auto* b) { return a->time < b->time; });
  return threads;
}

}  // namespace jitscope::interop
