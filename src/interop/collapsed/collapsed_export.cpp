// A line for each stack: its functions from the outermost, joined by ';', then a space and its weight.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/cpu/hot_spots.h"
#include "analysis/model/text.h"
#include "interop/output/distinct_names.h"
#include "interop/output/exporters.h"

namespace jitscope::interop {

std::string export_collapsed(const analysis::Profile& profile) {
  std::vector<std::string> names = distinct_names(profile);
  for (std::string& name : names) {
    name = analysis::printable(name);
    std::replace(name.begin(), name.end(), ';', ':');  // The format has no escapes.
  }

  std::map<std::string, Nanos> lines;
  for (const auto& [stack, time] :
       analysis::time_by(profile, [](const auto& sample) { return sample.stack; })) {
    std::string line;
    for (const analysis::FrameId frame : profile.stacks.frames_of(stack)) {
      line.append(line.empty() ? "" : ";").append(names[profile.frames[frame].function]);
    }
    lines[line] += time;
  }
  std::string text;
  for (const auto& [line, weight] : lines) {
    text += profile.measure.scale == 1 ? fmt::format("{} {}\n", line, weight)
                                       : fmt::format("{} {:.6f}\n", line, profile.measure.amount(weight));
  }
  return text;
}

}  // namespace jitscope::interop
