#pragma once

// Finds the file that a loaded binary came from, by asking the kernel. The loader's name is not reliable: it
// can be relative to a directory that the program has left, or refer to a different file by now.

#include <array>
#include <climits>
#include <string_view>

#include "elf/loaded_object.h"
#include "format/file_stamp.h"

namespace jitscope::capture {

struct LoadedFile {
  using Buffer = std::array<char, PATH_MAX>;

  std::string_view path;    // In the buffer, or in the loader's memory.
  format::FileStamp stamp;  // Matches no file unless `path` is known to be the one that was loaded.
  bool is_there = false;
};

// Call before the others; not signal-safe.
void prepare_loaded_files();

SIGNAL_SAFE LoadedFile file_of(const elf::LoadedObject& object, elf::Memory& memory,
                               LoadedFile::Buffer& buffer);

// Unlike object.identity(), it also differs for a new build that is loaded by the same name at the same
// place.
SIGNAL_SAFE uint64_t identity_of(const elf::LoadedObject& object, elf::Memory& memory);

// Returns how many times the program has called dlclose, or nothing if there is no preload to count the
// calls.
SIGNAL_SAFE std::optional<uint64_t> closed_libraries();

}  // namespace jitscope::capture
