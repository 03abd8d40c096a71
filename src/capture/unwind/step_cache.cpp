#include "capture/unwind/step_cache.h"

#include <algorithm>

#include "arch/machine.h"
#include "arch/stack_frame.h"

namespace jitscope::capture {

// Checks the return addresses above trail_[index], and copies their frames. If one has changed, it returns
// false and `index` is that one's.
bool StepCache::follow_trail(size_t& index, std::span<uint64_t> frames) const {
  for (uint64_t* frame = frames.data(); index > 0;) {
    *frame++ = trail_[index].pc - 1;
    --index;
    if (without_signature(load_unchecked(trail_[index].sp - kReturnSlotToCallerSp)) != trail_[index].pc)
      return false;
  }
  return true;
}

size_t StepCache::walk(elf::Registers& registers, AddressRange stack, std::span<uint64_t> frames) {
  if (!registers.has(elf::kFp) || registers[elf::kSp] < stack.start) return 0;
  Place at{registers[elf::kPc], registers[elf::kSp]};
  uint64_t sp = at.sp;
  uint64_t fp = registers[elf::kFp];
  size_t count = 0;
  // The trail below this index may still be met.
  size_t open = trail_size_ > 0 && trail_[0].sp <= stack.end && root_pc_ == trail_[0].pc ? trail_size_ : 0;
  size_t kept = 0;
  for (; count < frames.size(); ++count) {
    while (open > 0 && trail_[open - 1].sp < at.sp) --open;
    if (open > 0 && trail_[open - 1].sp == at.sp && trail_[open - 1].pc == at.pc &&
        count + open <= frames.size()) {
      size_t index = open - 1;
      if (follow_trail(index, frames.subspan(count))) {
        kept = open;
        break;
      }
      open = index + 1;
    }

    const Step& step = steps_[index_of(at.pc)];
    const uint64_t entry_sp = (step.uses_fp != 0 ? fp : sp) + step.return_address;
    const uint64_t slot = return_slot_of(entry_sp, step.saved_fp);
    if (step.pc != at.pc || step.epoch != epoch_ || entry_sp < sp + step.saved_fp || slot >= stack.end ||
        stack.end - slot < kWord || load_unchecked(slot) == 0) {
      break;
    }
    fresh_[count] = at;
    frames[count] = at.pc - 1;
    if (step.saved_fp != 0) fp = load_unchecked(entry_sp - step.saved_fp);
    at = {without_signature(load_unchecked(slot)), slot + kReturnSlotToCallerSp};
    sp = entry_sp + kPushedByCall;
  }

  // Only a trail that ends at the root is of use, since the frame pointer there is not known.
  if (kept == 0 && at.pc != root_pc_) {
    if (count > 0) registers.step(at.pc, sp, fp);
    return count;
  }
  if (kept == 0) trail_[0] = at;
  trail_size_ = std::max<size_t>(kept, 1) + count;
  std::reverse_copy(fresh_.data(), fresh_.data() + count, trail_.data() + trail_size_ - count);
  registers.step(trail_[0].pc, trail_[0].sp, std::nullopt);
  return trail_size_ - 1;
}

}  // namespace jitscope::capture
