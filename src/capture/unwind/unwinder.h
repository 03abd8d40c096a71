#pragma once

// Walks a stack that mixes native and generated code. It uses unwind tables or the host's frame rules where
// they exist, and the frame pointer elsewhere. It is safe in a signal handler. An instance does one walk at a
// time. It is all zeros until its first use, so an idle instance takes no physical memory.

#include <jitscope/jitscope.h>

#include <array>
#include <span>

#include "capture/unwind/host_stack.h"
#include "capture/unwind/process_memory.h"
#include "capture/unwind/step_cache.h"
#include "elf/loaded_object.h"
#include "elf/unwind_table.h"
#include "format/records.h"

namespace jitscope::capture {

void set_frame_hook(jitscope_frame_hook hook);

class SIGNAL_SAFE Unwinder {
 public:
  struct Stack {
    std::span<const Address> frames;  // Innermost first; valid until the next walk.
    format::StackEnd end;
  };

  class Listener {
   public:
    // Called when the walk enters a binary. `identity` is object.identity().
    virtual void on_object(const elf::LoadedObject& object, uint64_t identity) = 0;

    // Returns the label for a frame that the frame hook has named.
    virtual Address on_named_frame(const jitscope_named_frame& frame) = 0;

   protected:
    ~Listener() = default;
  };

  // For a walk of the calling thread that starts at a return address, and not at an interrupt.
  struct FromCall {
    StepCache& cache;
    AddressRange stack;  // It can be read directly.
  };

  // Merges the frames of `host` with those that the walk finds, by stack address.
  Stack walk(elf::Registers registers, elf::Memory& memory, Listener& listener, HostStack::View host = {},
             const FromCall* from_call = nullptr);

  // Returns a stack that has only the host's frames.
  Stack take(HostStack::View host);

  // Appends a frame to the walk that is under way.
  void add(Address frame);

 private:
  struct CachedRule {
    Address pc = 0;
    uint64_t object = 0;
    elf::UnwindRule rule;
  };

  struct CachedSegments {
    uint64_t object = 0;
    elf::Segments segments;
  };

  const elf::UnwindRule& rule_for(Address pc, const elf::LoadedObject& object, uint64_t identity,
                                  elf::Memory& memory);

  void add_host_frames_below(uint64_t sp, HostStack::View& host);
  Stack finish(format::StackEnd end, HostStack::View& host);

  std::array<Address, kMaxFrames> frames_{};
  size_t count_ = 0;  // It goes on past the last that has room.
  std::array<CachedRule, 2048> rules_{};
  std::array<CachedSegments, 19> segments_{};
};

}  // namespace jitscope::capture
