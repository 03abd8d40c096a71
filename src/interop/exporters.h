#pragma once

#include <span>
#include <string>

#include "analysis/profile.h"

namespace jitscope::interop {

// Each returns the content of a file, in which the times add up to those of `top`.
std::string export_collapsed(const analysis::Profile& profile);
std::string export_firefox(const analysis::Profile& profile);
std::string export_pprof(const analysis::Profile& profile);

struct Exporter {
  const char* name;
  std::string (*write)(const analysis::Profile&);
  const char* how_to_view;  // {} is the file.
};

std::span<const Exporter> exporters();

// For tools that tell functions apart by name alone: "(anonymous)" becomes "(anonymous) app.js:12".
std::string distinct_name(const analysis::Function& function);

}  // namespace jitscope::interop
