#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "arch/registers.h"
#include "elf/segments.h"

namespace jitscope::elf {

// The executable or a shared library of this process.
struct LoadedObject {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t bias = 0;
  const char* name = "";      // As the loader was given it; empty for the executable.
  uint64_t eh_frame_hdr = 0;  // 0 if it has none.

  bool contains(uint64_t address) const { return address >= start && address < end; }

  // Differs for a library that is loaded where another one was.
  SIGNAL_SAFE uint64_t identity() const;

  // Points into the object; empty if it has none.
  SIGNAL_SAFE std::string_view build_id(Memory& memory) const;

  SIGNAL_SAFE Segments readable_segments(Memory& memory) const;

  // The start and size of the first few segments, as far as they come from the file. The rest are empty.
  using FileSegments = std::array<std::pair<uint64_t, uint64_t>, 4>;
  SIGNAL_SAFE FileSegments file_segments(Memory& memory) const;
};

SIGNAL_SAFE std::optional<LoadedObject> find_loaded_object(uint64_t address);

// With all its segments, where find_loaded_object may give one. Nothing if no ELF header is at `header`.
std::optional<LoadedObject> object_with_header(uint64_t header, const char* name, Memory& memory);

}  // namespace jitscope::elf
