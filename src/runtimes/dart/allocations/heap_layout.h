#pragma once

// The private offsets that allocation sampling and the heap tracer need. Most are read from the VM's machine
// code, so each architecture finds them in src/arch/<architecture>/dart/.

#include <cstdint>
#include <optional>

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct HeapLayout {
  // Of a Thread.
  uint32_t top;
  uint32_t limit;
  uint32_t buffer_end;
  uint32_t chosen_size;    // If it is not -1, the object that is being made goes to the callback.
  uint32_t forces_growth;  // If it is not 0, the thread must not stop the others.
  // Of a Heap.
  uint32_t young_tables;
  uint32_t old_tables;
  uint32_t samples_table;  // An index into those.
};

// Call it before any of the allocator's functions is patched.
std::optional<HeapLayout> find_heap_layout(const VmSymbols& symbols);

}  // namespace jitscope::dart
