#pragma once

// Finds the program's code when it was compiled ahead of time, so that the recorder can read its symbols.

#include <span>
#include <vector>

#include "common/mappings.h"

namespace jitscope::dart {

using runtimes::Mapping;

// The first mapping of each AOT snapshot. A snapshot is an ELF file, which may be the tail of an executable,
// and which Dart maps by itself.
std::vector<Mapping> snapshot_starts(std::span<const Mapping> mappings);

// Describes the AOT snapshots that are loaded now.
void announce_snapshots();

}  // namespace jitscope::dart
