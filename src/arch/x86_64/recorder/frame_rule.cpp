#include "recorder/output/frame_rule.h"

#include "arch/machine.h"
#include "arch/registers.h"

namespace jitscope::recorder {

// A call pushes the return address, so it lies in the slot just below the canonical frame address.
capture::ForeignFrameRules::Rule frame_rule_of(const elf::UnwindRule& rule) {
  using Where = elf::Location::Kind;
  constexpr auto kSlotSize = static_cast<int32_t>(kWord);
  const bool is_fp_saved = rule.fp.kind == Where::at_cfa && rule.fp.offset < -kSlotSize;
  const bool is_plain =
      rule.found && rule.cfa.kind == Where::in_register && rule.cfa.offset >= kSlotSize &&
      (rule.cfa.base == elf::kSp || rule.cfa.base == elf::kFp) && rule.return_address.kind == Where::at_cfa &&
      rule.return_address.offset == -kSlotSize && (is_fp_saved || rule.fp.kind == Where::unchanged);
  if (!is_plain) return {0, 1, kSlotSize, kSlotSize};
  return {0, rule.cfa.base == elf::kFp ? 1U : 0U, static_cast<uint32_t>(rule.cfa.offset - kSlotSize),
          is_fp_saved ? static_cast<uint32_t>(-kSlotSize - rule.fp.offset) : 0};
}

}  // namespace jitscope::recorder
