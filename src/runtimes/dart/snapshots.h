#pragma once

namespace jitscope::dart {

// Describes the AOT snapshots that are loaded now. Each is an ELF file, which may be the tail of an
// executable, and which Dart maps by itself.
void announce_snapshots();

}  // namespace jitscope::dart
