#include "jvm/frames/guesses.h"

#include <algorithm>

#include "jvm/engine/layout.h"

namespace jitscope::jvm {
namespace {

bool is_return_address(const Reader& reader, uint64_t pc) {
  if (is_in_interpreter(pc)) return true;
  const std::optional<Blob> blob = Blob::find(reader, pc);
  return blob && (!blob->is_method() || follows_call(pc) || blob->is_deopt_handler(pc));
}

}  // namespace

bool is_near_above(uint64_t address, uint64_t sp) {
  constexpr uint64_t kLargestFrame = 1 << 20;
  return address - sp < kLargestFrame && address % kWord == 0;
}

bool is_plausible(const Frame& frame, const CallerRegisters& caller) {
  const Reader& reader = frame.reader;
  if (!is_near_above(caller.sp, frame.at.sp) || !is_return_address(reader, caller.pc)) return false;
  if (is_in_interpreter(caller.pc))
    return is_near_above(caller.fp, caller.sp) && is_return_address(reader, reader.stack(caller.fp + kWord));
  const std::optional<Blob> blob = Blob::find(reader, caller.pc);
  return blob && (!blob->is_method() ||
                  is_return_address(reader, reader.stack(caller.sp + blob->frame_size() - kWord)));
}

Caller first_plausible(const Frame& frame, std::initializer_list<CallerRegisters> guesses) {
  for (const CallerRegisters& guess : guesses) {
    // On x86 the interpreter moves a return address down, so its caller's sp may be no higher than its own.
    if (is_plausible(frame, guess))
      return CallerRegisters{guess.pc, std::max(guess.sp, frame.at.sp + (kHasLinkRegister ? 0 : 1)),
                             guess.fp};
  }
  return std::nullopt;
}

CallerRegisters above(const Frame& frame, uint64_t depth, bool has_saved_fp) {
  const uint64_t slot = frame.at.sp + depth;
  return {frame.reader.stack(slot), slot + kWord,
          has_saved_fp ? frame.reader.stack(slot - kWord) : frame.at.fp};
}

CallerRegisters by_frame_pointer(const Frame& frame) {
  return above(frame, frame.at.fp + kWord - frame.at.sp, true);
}

Frame last_frame_of(uint64_t thread) {
  const uint64_t anchor = thread + layout.thread.anchor;
  const uint64_t sp = load(anchor + layout.thread.sp);
  const uint64_t pc = load(anchor + layout.thread.pc);
  return {.at = {pc != 0 || sp == 0 ? pc : load(sp - kWord), sp, load(anchor + layout.thread.fp)}};
}

}  // namespace jitscope::jvm
