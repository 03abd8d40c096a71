#pragma once

// Turns the names of markers in a selection into times.
//
// A range starts where its first marker starts, and includes the end of its last one. If a name repeats,
// that is the earliest start and the latest end, and NAME#2 stands for the second marker alone. The markers
// of the selected threads count if any has the name, and otherwise those of all threads.

#include <string>
#include <string_view>
#include <vector>

#include "analysis/model/selection.h"

namespace jitscope::analysis {

struct MarkerRange {
  Selection selection;               // It has times, and no names of markers.
  std::vector<std::string> notices;  // For the user, about names that repeat.
};

// Throws Error if a name is unknown, or if the range is empty. `title` names the profile in messages.
MarkerRange resolve_markers(const Profile& profile, const Selection& selection,
                            std::string_view title = "the recording");

}  // namespace jitscope::analysis
