#pragma once

// Replays the records of a recording into a Profile. To open files by name, use loader.h.

#include <functional>
#include <istream>
#include <span>
#include <string>

#include "analysis/model/profile.h"
#include "format/reader.h"

namespace jitscope::analysis {

class LifeSink;

// Selects the parts of a profile that can be huge, and that most reports do not need.
struct LoadOptions {
  bool timeline = false;
  bool code_history = false;
  bool allocations = false;
  LifeSink* lives = nullptr;  // It gets the objects of heap traces, in place of Profile::allocations.
  bool native = false;        // Blocks from malloc; see objects/native_blocks.h.
  size_t traced_allocations =
      0;  // Up to so many of the objects that `lives` gets are allocations all the same.
};

struct RecordingFile {
  std::string name;
  std::function<format::ReadReport(format::RecordHandler&)> read;
};

// These read every intact record, and throw Error if a file is not a recording. Several files must follow
// each other in a series, and then give what one file would have.
Profile load_profile(std::span<const RecordingFile> files, const LoadOptions& options = {});
Profile load_profile(std::istream& input, const std::string& name, const LoadOptions& options = {});

}  // namespace jitscope::analysis
