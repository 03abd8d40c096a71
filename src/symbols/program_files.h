#pragma once

// Opens the files whose paths come from the profiled program: binaries, debug files, scripts and source maps.
// The program may have another root and fewer rights than we have, so no such path is opened in another way.

#include <sys/stat.h>

#include <functional>
#include <optional>
#include <string>

#include "base/descriptor.h"

namespace jitscope::symbols {

// Opens a regular file for reading; `flags` may have O_NOFOLLOW. Any other kind fails with EINVAL, since a
// FIFO or a device could block. These three report failure through errno.
Descriptor open_program_file(const std::string& path, int flags = 0);
std::optional<struct stat> stat_program_file(const std::string& path);
std::optional<std::string> read_program_file(const std::string& path, uint64_t max_size);

// Replaces open_program_file for the whole process; an empty one undoes that. No other thread may be opening
// a file meanwhile.
using FileOpener = std::function<Descriptor(const std::string& path, int flags)>;
void confine_program_files(FileOpener opener);
bool are_program_files_confined();

}  // namespace jitscope::symbols
