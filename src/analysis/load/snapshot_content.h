#pragma once

// Extracts the bytes of one heap snapshot from a recording.

#include "analysis/load/profile_builder.h"
#include "base/descriptor.h"

namespace jitscope::analysis {

// Reads the recording again, and gives the snapshot as a private temporary file, at its start. Throws Error.
Descriptor extract_snapshot(const RecordingFile& recording, const Snapshot& snapshot);

}  // namespace jitscope::analysis
