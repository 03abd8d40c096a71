#pragma once

// The objects of a heap trace are filtered while they load, which is before the markers are known. So a
// selection that names markers needs a pass over the recording first.

#include <memory>
#include <span>

#include "analysis/exact_lifetimes/trace_replay.h"
#include "analysis/load/input_file.h"
#include "analysis/model/selection.h"

namespace jitscope::analysis {

// A sink that passes on to `sink` the objects that were born in the selected range. Null if there is no
// `sink`, or if the selection names no marker. Throws Error as resolve_markers does.
std::unique_ptr<LifeSink> lives_between_markers(std::span<InputFile> files, const Selection& selection,
                                                LifeSink* sink);

}  // namespace jitscope::analysis
