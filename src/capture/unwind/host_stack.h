#pragma once

// Asks the host's stack hook for the frames that the unwinder cannot find, and turns each into a label. A
// label is a pseudo-address that is a hash of the frame's description, so signal handlers need no shared
// table.

#include <jitscope/jitscope.h>

#include <array>
#include <optional>
#include <span>

#include "capture/session/emitter.h"
#include "elf/registers.h"

namespace jitscope::capture {

constexpr size_t kMaxFrames = 4096;

void set_stack_hook(jitscope_stack_hook hook);

inline bool is_valid(const jitscope_named_frame* frame) {
  return frame != nullptr && frame->struct_size >= sizeof *frame;
}

// Only one thread at a time may use it. It is all zeros until its first use.
class SIGNAL_SAFE HostStack {
 public:
  struct Frame {
    uint64_t stack_address = 0;
    Address label = 0;
  };

  struct Entry {
    uint64_t pc = 0;
    uint64_t sp = 0;
    uint64_t fp = 0;
  };

  // Both lists are innermost first.
  struct View {
    std::span<const Frame> frames;
    std::span<const Entry> entries;
    bool names_generated_code = false;

    const Entry* take_entry_above(uint64_t sp);
  };

  // The view is valid until the next call. These return nothing if a label could not be announced.
  std::optional<View> collect(uint32_t tid, const elf::Registers& registers, elf::Memory& memory,
                              Emitter* emitter);
  std::optional<View> label(std::span<const jitscope_function> functions, Emitter* emitter);
  std::optional<Address> label(const jitscope_named_frame& frame, uint32_t tid, Emitter* emitter);

  // Whether the calling thread is inside the hook, which a sample must not enter again.
  static bool is_collecting() { return ThreadFlag<HostStack>::is_set(); }

 private:
  struct Collection;

  bool announce(format::Label& label, Emitter* emitter);

  std::array<Frame, kMaxFrames + 1> frames_{};  // One more shows that the stack is too deep.
  std::array<Entry, kMaxFrames / 2> entries_{};
  std::array<Address, 8192> announced_{};  // One that loses its slot is announced again.
  uint64_t emitter_serial_ = 0;
};

}  // namespace jitscope::capture
