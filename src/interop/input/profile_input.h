#pragma once

#include <span>

#include "analysis/model/profile.h"
#include "interop/input/input_file.h"

namespace jitscope::interop {

struct ReadOptions {
  analysis::LoadOptions parts;
  std::string sample_index;        // As in pprof; "" is the file's own choice.
  bool prefers_time = false;       // To a count of samples, where the file has both and no choice of its own.
  bool wants_allocations = false;  // The bytes in another tool's file become allocations too.
  bool wants_code = false;         // Otherwise a file with nothing but code is refused.
};

// Reads recordings and the profiles of other tools as one. Throws Error.
analysis::Profile read_profile(std::span<InputFile> files, const ReadOptions& options);
analysis::Profile read_profile(const std::string& path, const ReadOptions& options = {});

// For a second pass over a recording.
analysis::RecordingFile as_recording(InputFile& file);

}  // namespace jitscope::interop
