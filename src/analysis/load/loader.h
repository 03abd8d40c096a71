#pragma once

// The one way from files to a Profile. It joins the parts of a series in their order, and merges unrelated
// files. Both functions throw Error.

#include <functional>
#include <span>
#include <string>

#include "analysis/load/input_file.h"
#include "analysis/load/profile_builder.h"

namespace jitscope::analysis {

using Importer = std::function<Profile(InputFile&)>;

// `sample_index` names what the samples of a recording weigh, as in pprof; "" keeps their time. `importer`
// reads each file that is not a recording.
Profile load_files(std::span<InputFile> files, const LoadOptions& options, const std::string& sample_index,
                   const Importer& importer);

Profile load_recording(const std::string& path, const LoadOptions& options = {});

}  // namespace jitscope::analysis
