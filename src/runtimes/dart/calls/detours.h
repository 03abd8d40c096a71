#pragma once

// Makes generated code call a hook, by turning a few of its instructions into a jump to a copy of them. No
// return address changes, so the VM walks its stacks as before.

#include <cstdint>
#include <span>
#include <vector>

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct Detour {
  std::span<uint8_t> bytes;  // Whole instructions, with room for a jump, that work at any address.
  bool runs_first = false;   // They run before the hook, and not after.
  uint32_t value = 0;        // For the hook.
  bool counts =
      false;  // After a prologue, it adds to the call counter `value`. The hook runs if there is none.
};

// Where a function has made its frame, and where it is about to leave it.
struct FrameEdges {
  std::vector<std::span<uint8_t>> prologues;
  std::vector<std::span<uint8_t>> epilogues;
};

// These return false if the code cannot be decoded, or something jumps into the middle of what they find.
bool find_frame_edges(std::span<uint8_t> code, FrameEdges& edges);
bool find_start(std::span<uint8_t> code, std::span<uint8_t>& start);

// The hook gets the frame and stack pointers of the hooked code. Only general registers are preserved, which
// is enough at a call or a return.
using DetourHook = void (*)(uint32_t value, uint64_t fp, const uint64_t* sp);

// What a hook at the start of the VM's Resume stub can tell from its `sp`.
struct Resumption {
  uint64_t state;  // The dart::SuspendStatePtr of the function.
  uint64_t fp;     // The frame pointer that the function will have.
};
Resumption resumption_at(const uint64_t* sp);

// Call it first. Returns false if the VM is not as expected.
bool prepare_detours(const VmSymbols& symbols, DetourHook hook);

// Adds all the detours, or none if there is no memory within reach of a jump. The code must be writable, and
// no thread may be running it.
bool add_detours(std::span<const Detour> detours);

}  // namespace jitscope::dart
