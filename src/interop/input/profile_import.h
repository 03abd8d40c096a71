#pragma once

// The entry point for the profiles of other tools: it tells their formats apart, and calls the right
// importer.

#include <string>
#include <string_view>

#include "analysis/load/input_file.h"
#include "analysis/model/profile.h"

namespace jitscope::interop {

struct ReadOptions {
  analysis::LoadOptions parts;
  std::string sample_index;        // As in pprof; "" is the file's own choice.
  bool prefers_time = false;       // To a count of samples, where the file has both and no choice of its own.
  bool wants_allocations = false;  // The bytes in another tool's file become allocations too.
  bool wants_code = false;         // Otherwise a file with nothing but code is refused.
};

// An InputFile::Identify. It throws Error for a known format that we do not read, and says how to convert it.
analysis::InputFile::Kind identify_file(const std::string& name, std::string_view head);

// Reads a file that is not a recording. Throws Error.
analysis::Profile import_profile(analysis::InputFile& file, const ReadOptions& options);

}  // namespace jitscope::interop
