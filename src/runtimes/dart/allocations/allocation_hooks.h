#pragma once

// Chooses allocations in place of the VM's sampler, which loses its count whenever a thread's allocation
// buffer changes. The VM's callbacks still deliver the chosen objects and their deaths.
//
// Generated code bumps a pointer up to a limit, so a limit that is lowered to the next sampled byte costs
// nothing until it is reached.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct Heap;

// Call it before the VM starts. Returns why this build cannot be sampled, or "".
std::string hook_allocations(const VmSymbols& symbols, std::string_view version, uint64_t interval);

void stop_choosing();

// The calling thread's last chosen object.
struct Choice {
  Heap* heap = nullptr;
  bool is_young = false;
};
Choice last_choice();

// What the VM's callback returned for each sampled object that is in new space now.
std::vector<uint64_t> young_samples(Heap* heap);

}  // namespace jitscope::dart
