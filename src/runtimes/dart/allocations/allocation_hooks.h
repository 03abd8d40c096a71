#pragma once

// Chooses which allocations to sample. It replaces the VM's own choice, because the VM's sampler loses its
// count whenever a thread's allocation buffer changes. The VM's callbacks still deliver the chosen objects
// and their deaths.
//
// Generated code allocates by bumping a pointer up to a limit. We lower that limit to the next sampled byte,
// which costs nothing until the limit is reached.

#include <cstdint>
#include <string>
#include <vector>

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct Heap;

// Call it before the VM starts. Returns why this build cannot be sampled, or "".
std::string hook_allocations(const VmSymbols& symbols, uint64_t interval);

void stop_choosing();

// Disables the two functions of the VM's sampler that would put a thread's limit back.
bool keep_lowered_limits(const VmSymbols& symbols);

// The calling thread's last chosen object.
struct Choice {
  Heap* heap = nullptr;
  bool is_young = false;
};
Choice last_choice();

// The ids of the sampled objects that are in new space now.
std::vector<uint64_t> young_samples(Heap* heap);

}  // namespace jitscope::dart
