#pragma once

// Speeds up the stack walks for allocations. When every allocation is recorded, looking up each frame's
// binary and unwind rule would be most of the cost. The cache therefore stores a "step" for each return
// address: how to find the next return address.
//
// Each step still depends on the load before it. So the cache also keeps the "trail" of the previous walk.
// Once a walk reaches a frame on the trail, it only checks that the outer return addresses are unchanged.
// Only one thread at a time may use it.

#include <array>
#include <cstdint>
#include <span>

#include "capture/unwind/host_stack.h"
#include "capture/unwind/process_memory.h"

namespace jitscope::capture {

class SIGNAL_SAFE StepCache {
 public:
  struct Step {
    uint64_t pc = 0;
    uint32_t epoch = 0;
    uint32_t return_address : 18 = 0;  // These three are as in jitscope_frame_rule.
    uint32_t saved_fp : 13 = 0;
    uint32_t uses_fp : 1 = 0;
  };

  // Unwinds while it has cached steps and stays within `stack`. Returns how many frames it wrote to `frames`.
  size_t walk(elf::Registers& registers, AddressRange stack, std::span<uint64_t> frames);

  // Ignores a step whose offsets do not fit in the bit fields, or whose return address is in a register.
  void add(uint64_t pc, bool uses_fp, uint32_t return_address, uint32_t saved_fp) {
    if (kHasLinkRegister && saved_fp == 0) return;
    const Step step{pc, epoch_, return_address, saved_fp, uses_fp};
    if (step.return_address == return_address && step.saved_fp == saved_fp) steps_[index_of(pc)] = step;
  }

  // A return address that has no caller.
  void set_root(uint64_t pc) { root_pc_ = pc; }

  bool is_root(uint64_t pc) const { return pc == root_pc_ && pc != 0; }

  void clear() {
    ++epoch_;
    root_pc_ = 0;
    trail_size_ = 0;
  }

 private:
  static constexpr unsigned kBits = 13;

  struct Place {
    uint64_t pc = 0;
    uint64_t sp = 0;  // Or its bound, just above the slot that `pc` came from.
  };

  bool follow_trail(size_t& index, std::span<uint64_t> frames) const;

  static size_t index_of(uint64_t pc) { return (pc ^ pc >> kBits) % (1U << kBits); }

  std::array<Step, 1U << kBits> steps_{};
  // Where the last walk has been, outermost first. Its first place is where it ended.
  std::array<Place, kMaxFrames + 1> trail_{};
  size_t trail_size_ = 0;
  uint64_t root_pc_ = 0;
  std::array<Place, kMaxFrames + 1> fresh_{};  // The same for the walk under way, innermost first.
  uint32_t epoch_ = 1;
};

}  // namespace jitscope::capture
