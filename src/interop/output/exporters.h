#pragma once

// The writers for other tools' formats, and the table of them that `export --format` uses.

#include <functional>
#include <map>
#include <span>
#include <string>

#include "analysis/heap/heap_graph.h"
#include "analysis/load/profile_builder.h"

namespace jitscope::interop {

// Each returns the content of a file, in which the times add up to those of `top`.
std::string export_collapsed(const analysis::Profile& profile);
std::string export_firefox(const analysis::Profile& profile);
std::string export_otlp(const analysis::Profile& profile);
std::string export_pprof(const analysis::Profile& profile);
std::string export_speedscope(const analysis::Profile& profile);
std::string export_svg(const analysis::Profile& profile);

struct Export {
  std::string content;
  std::string warning;  // What the format could not hold, or "".
};

Export export_chrome(const analysis::Profile& profile);
Export export_cpuprofile(const analysis::Profile& profile);

// These hold code, not samples.
Export export_jitdump(const analysis::Profile& profile);
Export export_perf_map(const analysis::Profile& profile);

// V8's .heapsnapshot, a piece at a time.
void export_v8_heap(const analysis::HeapGraph& graph, const std::function<void(std::string_view)>& write);

// Births and deaths as text, a piece at a time. `lives` is sorted as LifeList gives it.
void export_heap_trace(const analysis::Profile& profile, std::span<const analysis::Life> lives,
                       const std::function<void(std::string_view)>& write);

struct Exporter {
  const char* name;
  Export (*write)(const analysis::Profile&);
  const char* how_to_view;  // {} is the file.
  analysis::LoadOptions needs;
};

std::span<const Exporter> exporters();

// For tools that tell functions apart by name alone: "(anonymous)" becomes "(anonymous) app.js:12".
std::string distinct_name(const analysis::Function& function);

// The samples of each thread, in order of time.
std::map<analysis::ThreadId, std::vector<const analysis::Sample*>> samples_by_thread(
    const analysis::Profile& profile);

}  // namespace jitscope::interop
