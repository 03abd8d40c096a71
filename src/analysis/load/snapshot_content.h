#pragma once

// Extracts the bytes of heap snapshots from a recording.

#include <span>
#include <vector>

#include "analysis/load/profile_builder.h"
#include "base/descriptor.h"

namespace jitscope::analysis {

// Reads the recording again, once, and gives each snapshot as a private temporary file, at its start. Throws
// Error.
std::vector<Descriptor> extract_snapshots(const RecordingFile& recording,
                                          std::span<const Snapshot> snapshots);

}  // namespace jitscope::analysis
