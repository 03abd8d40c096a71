#pragma once

// Finds the ELF files that are loaded in this process and reads their headers, without taking the loader's
// lock.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "elf/registers.h"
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

  // A hash of the name and the addresses. It changes when a different library is loaded at the same place.
  SIGNAL_SAFE uint64_t identity() const;

  // Points into the object; empty if it has none.
  SIGNAL_SAFE std::string_view build_id(Memory& memory) const;

  SIGNAL_SAFE Segments readable_segments(Memory& memory) const;

  // The start and file-backed size of the first few segments. Unused entries are zero.
  using FileSegments = std::array<std::pair<uint64_t, uint64_t>, 4>;
  SIGNAL_SAFE FileSegments file_segments(Memory& memory) const;
};

SIGNAL_SAFE std::optional<LoadedObject> find_loaded_object(uint64_t address);

// Returns the object whose ELF header is at `header`, or nothing if there is none. The result covers all
// segments, whereas find_loaded_object may cover only one.
std::optional<LoadedObject> object_with_header(uint64_t header, const char* name, Memory& memory);

}  // namespace jitscope::elf
