#pragma once

// The private offsets that allocation sampling and the heap tracer need. They differ between versions and
// architectures, so the table and its self-check are in src/arch/<architecture>/dart/.

#include <cstdint>
#include <string_view>

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct HeapLayout {
  std::string_view version;
  // Of a Thread.
  uint8_t top;
  uint8_t limit;
  uint32_t buffer_end;
  uint32_t chosen_size;    // If it is not -1, the object that is being made goes to the callback.
  uint32_t forces_growth;  // If it is not 0, the thread must not stop the others.
  // Of a Heap.
  uint32_t young_tables;
  uint32_t old_tables;
  uint8_t samples_table;  // An index into those.
};

// Null for a version that is not in the table.
const HeapLayout* heap_layout_for(std::string_view version);

// Whether the VM's own machine code uses each of these offsets where we expect it.
bool vm_has_layout(const VmSymbols& symbols, const HeapLayout& layout);

}  // namespace jitscope::dart
