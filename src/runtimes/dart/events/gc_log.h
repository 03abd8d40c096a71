#pragma once

// Finds the code behind the VM's --verbose_gc, which every VM since Dart 2.18 has, even without symbols or a
// timeline. The VM notes the kind, reason and time of each pause as it starts, and afterwards calls a
// function that prints them if that flag is set. Each architecture implements the search in
// src/arch/<architecture>/dart/.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "dart/engine/vm_image.h"

namespace jitscope::dart {

struct GcLog {
  std::span<uint8_t> printer;  // Its start. It takes the Heap.
  std::span<uint8_t> clock;    // Its start.
  // The calls of the clock that give a pause its start time.
  std::vector<std::span<uint8_t>> starts;
  // Two 32-bit fields of a Heap, and the tables that name their values.
  uint32_t kind = 0;
  uint32_t reason = 0;
  uint64_t kind_names = 0;
  uint64_t reason_names = 0;
};

std::optional<GcLog> find_gc_log(const VmImage& image);

}  // namespace jitscope::dart
