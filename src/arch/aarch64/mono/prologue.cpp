#include "mono/prologue.h"

#include "arch/a64_operands.h"

namespace jitscope::mono {

// Every method has a frame record at the bottom of its frame, and most trampolines have no frame. A method
// uses x30 as a scratch register, so only these rules can tell where its return address is.
FrameRules rules_of_prologue(std::span<const uint8_t> code) {
  constexpr a64::Instruction kPushRecord = 0xa9807bfd;   // stp x29, x30, [sp, #-N]!
  constexpr a64::Instruction kStoreRecord = 0xa9007bfd;  // stp x29, x30, [sp]
  constexpr a64::Instruction kSetFp = 0x910003fd;        // mov x29, sp
  // A frame of over 512 bytes is taken with these, after its size has been loaded into x16.
  constexpr a64::Instruction kCopySp = 0x910003f1;    // mov x17, sp
  constexpr a64::Instruction kSubtract = 0xcb100231;  // sub x17, x17, x16
  constexpr a64::Instruction kSetSp = 0x9100023f;     // mov sp, x17

  jitscope_frame_rule rule{};
  FrameRules rules = {rule};
  uint64_t large_size = 0;
  while (rule.uses_fp == 0) {
    const a64::Instruction next = a64::read(code, rule.offset);
    const bool is_from_sp_to_sp =
        a64::first_register(next) == a64::kSp && a64::second_register(next) == a64::kSp;
    rule.offset += a64::kSize;
    if (a64::with_field(next, 15, 7, 0) == kPushRecord) {
      rule.saved_fp = rule.return_address -= a64::signed_field(next, 15, 7) * sizeof(void*);
    } else if (next == kStoreRecord) {
      rule.saved_fp = rule.return_address;
    } else if (next == kSetFp) {
      rule.uses_fp = 1;
    } else if (next == kSetSp) {
      rule.return_address += large_size;
    } else if (const auto added = a64::added_constant(next); added && is_from_sp_to_sp) {
      rule.return_address -= *added;
    } else if (const auto constant = a64::moved_constant(next, large_size)) {
      large_size = *constant;
      continue;
    } else if (next == kCopySp || next == kSubtract) {
      continue;
    } else {
      break;
    }
    rules.push_back(rule);
  }
  return rules;
}

}  // namespace jitscope::mono
