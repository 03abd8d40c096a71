#include "capture/unwind/frame_search.h"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "arch/a64.h"
#include "arch/capture/entry_site.h"
#include "arch/machine.h"
#include "capture/calls/thunks.h"

namespace jitscope::capture {
namespace {

using a64::Instruction;
using elf::kFp;
using elf::kLr;
using elf::kPc;
using elf::kSp;

constexpr uint64_t kMaxFrameSize = 64 << 10;  // Of a frame that has to be searched.

// 0, which is no instruction, if it cannot be read.
Instruction instruction_at(uint64_t address, elf::Memory& memory) {
  Instruction code = 0;
  return address % a64::kSize == 0 && memory.read(address, &code, sizeof code) ? code : 0;
}

// Some calls are an `adr` of x30 and then a jump, as in the interpreter of V8 11.
bool follows_call(uint64_t address, elf::Memory& memory) {
  constexpr uint64_t kLongestCall = 8 * a64::kSize;
  const Instruction last = instruction_at(address - a64::kSize, memory);
  if (!a64::is_br(last)) return a64::is_call(last);
  for (uint64_t at = address - kLongestCall; at < address; at += a64::kSize) {
    const Instruction code = instruction_at(at, memory);
    if (a64::is_adr(code) && a64::first_register(code) == kLr && a64::data_address(code, at) == address)
      return true;
  }
  return false;
}

bool holds_return_address(uint64_t slot, elf::Memory& memory) {
  const auto value = memory.word(slot);
  return value && is_return_address(without_signature(*value), memory);
}

// Whether one of the few instructions before `pc` has restored the link register.
bool follows_epilogue(uint64_t pc, elf::Memory& memory) {
  constexpr uint64_t kLongestCleanUp = 8 * a64::kSize;
  for (uint64_t at = pc - a64::kSize; at >= pc - kLongestCleanUp; at -= a64::kSize) {
    const Instruction code = instruction_at(at, memory);
    if (a64::loads(code, kLr)) return a64::loads(code, kFp);
    if (a64::is_ret(code) || a64::is_br(code) || a64::is_b(code) || a64::is_call(code)) break;
  }
  return false;
}

enum class Sign { none, dead_end, has_frame, has_no_frame };

// What it says about interrupted code that this instruction is still to come.
Sign sign_of(Instruction code, uint64_t address, elf::Memory& memory) {
  const bool sets_fp = (code & 0xffc003ff) == 0x910003fd;                     // add x29, sp, #N
  const bool is_trap = code >> 16 == 0 || (code & 0xffe0001f) == 0xd4200000;  // udf or brk
  if (is_trap) return Sign::dead_end;
  // Any other store may be of a value that the link register holds for a moment.
  const bool saves_link = a64::stores(code, kLr) && (a64::stores(code, kFp) || a64::is_pre_indexed(code));
  if (sets_fp || saves_link || a64::is_ret(code)) return Sign::has_no_frame;
  if (a64::loads(code, kLr) || a64::is_bl(code)) return Sign::has_frame;
  if (a64::is_blr(code)) {
    const bool ends_site = instruction_at(address - kKeepToCall, memory) == kKeepReturnAddress;
    return ends_site ? Sign::has_no_frame : Sign::has_frame;
  }
  if (!a64::is_br(code)) return Sign::none;
  // An entry of the PLT ends with `br x17`. Any other may be the jump of a switch.
  return a64::second_register(code) == a64::kIp1 ? Sign::has_no_frame : Sign::dead_end;
}

// Follows the code ahead until it saves or restores the link register, or returns through it. In compiled
// code every path gives the same answer, so the branches matter only where a path tells nothing.
bool is_outside_frame(uint64_t pc, elf::Memory& memory) {
  constexpr int kMaxInstructions = 256;
  std::array<uint64_t, 16> targets{pc};
  size_t target_count = 1;
  const auto add_target = [&](uint64_t target) {
    const auto end = targets.begin() + target_count;
    if (end != targets.end() && std::find(targets.begin(), end, target) == end)
      targets[target_count++] = target;
  };
  int left = kMaxInstructions;
  for (size_t next = 0; next < target_count; ++next) {
    for (uint64_t at = targets[next]; left-- > 0; at += a64::kSize) {
      const Instruction code = instruction_at(at, memory);
      const Sign sign = sign_of(code, at, memory);
      if (sign == Sign::dead_end) break;
      if (sign != Sign::none) return sign == Sign::has_no_frame;
      if (const auto target = a64::branch_target(code, at)) add_target(*target);
      if (a64::is_b(code)) break;
    }
  }
  return follows_epilogue(pc, memory);
}

// The first frame record at or above `lowest`. Locals can look like one, if an earlier call has left it
// there.
std::optional<uint64_t> search_frame_record(uint64_t lowest, elf::Memory& memory) {
  constexpr uint64_t kMaxLink = 8 << 20;
  for (uint64_t record = lowest; record < lowest + kMaxFrameSize; record += kWord) {
    const auto link = memory.word(record);
    if (!link) break;
    if (*link > record && *link - record < kMaxLink && holds_return_address(record + kFpToReturnSlot, memory))
      return record;
  }
  return std::nullopt;
}

// The function that a direct call has entered, if `slot` has the return address of one.
std::optional<uint64_t> callee_of(uint64_t slot, elf::Memory& memory) {
  if (!holds_return_address(slot, memory)) return std::nullopt;
  const uint64_t call = through_thunk(without_signature(memory.word(slot).value_or(0))) - a64::kSize;
  return a64::branch_target(instruction_at(call, memory), call);
}

}  // namespace

bool is_return_address(uint64_t address, elf::Memory& memory) {
  if (is_thunk(address)) return true;
  return address >= kMinPageSize && address >> kAddressBits == 0 && follows_call(address, memory);
}

std::optional<uint64_t> recover_frame_pointer(uint64_t /*pc*/, uint64_t sp, const elf::UnwindRule& /*rule*/,
                                              elf::Memory& memory) {
  return search_frame_record(sp, memory);
}

// The slot was the entry stub's. The function has since saved the thunk somewhere in its own frame, which
// starts there.
bool may_return_to(uint64_t thunk, uint64_t slot, uint64_t sp, elf::Memory& memory) {
  for (uint64_t place = slot; place >= sp; place -= kWord) {
    if (without_signature(memory.word(place).value_or(thunk)) == thunk) return true;
  }
  return false;
}

bool step_outside_frame(elf::Registers& registers, elf::Memory& memory) {
  return registers.has(kLr) && is_outside_frame(registers[kPc], memory) &&
         step_from_frameless(UINT64_MAX, registers, memory);
}

bool step_from_frameless(uint64_t /*limit*/, elf::Registers& registers, elf::Memory& memory) {
  if (!registers.has(kLr) || !is_return_address(without_signature(registers[kLr]), memory)) return false;
  registers.step(registers[kLr], registers[kSp], registers.value(kFp));
  registers.take_sp_as_bound();
  return true;
}

// The stub keeps the function's return address in the highest word of its own frame.
bool step_from_entry(elf::Registers& registers, elf::Memory& memory) {
  const auto pc = memory.word(registers[kSp] - kReturnSlotToCallerSp);
  if (pc) registers.step(*pc, registers[kSp], registers.value(kFp));
  return pc.has_value();
}

bool step_by_frame_rule(jitscope_frame_rule rule, bool interrupted, elf::Registers& registers,
                        elf::Memory& memory) {
  const bool has_record = rule.saved_fp != 0;
  if (has_record && interrupted && follows_epilogue(registers[kPc], memory))
    return step_from_frameless(UINT64_MAX, registers, memory);
  const auto sp = registers.value(rule.uses_fp != 0 ? kFp : kSp, rule.return_address);
  if (!sp || *sp < registers[kSp] + rule.saved_fp) return false;
  const auto pc = has_record ? memory.word(return_slot_of(*sp, rule.saved_fp)) : registers.value(kLr);
  if (pc) registers.step(*pc, *sp, has_record ? memory.word(*sp - rule.saved_fp) : registers.value(kFp));
  return pc.has_value();
}

// The kernel's frame starts with the signal's information and the context. A frame record follows them.
bool step_from_signal(elf::Registers& registers, elf::Memory& memory) {
  constexpr Instruction kLoadNumber = 0xd2801168;  // mov x8, #SYS_rt_sigreturn
  const uint64_t context = registers[kSp] + sizeof(siginfo_t);
  if (!registers.has(kFp) || registers[kFp] < context + offsetof(ucontext_t, uc_mcontext.__reserved) ||
      (instruction_at(registers[kPc], memory) != kLoadNumber &&
       instruction_at(registers[kPc] - a64::kSize, memory) != kLoadNumber) ||
      registers.is_sp_bound()) {
    return false;
  }
  // The context has the registers in DWARF's order.
  std::array<uint64_t, elf::kRegisterCount> values{};
  if (!memory.read(context + offsetof(ucontext_t, uc_mcontext.regs), values.data(), sizeof values))
    return false;
  for (unsigned number = 0; number < values.size(); ++number) registers.set(number, values[number]);
  return true;
}

bool step_without_link(elf::Registers& registers, elf::Memory& memory) {
  const auto record = search_frame_record(registers[kSp], memory);
  const auto pc = record ? memory.word(*record + kFpToReturnSlot) : std::nullopt;
  if (!pc) return false;
  registers.step(*pc, *record + kFpToReturnSlot + kReturnSlotToCallerSp, memory.word(*record));
  registers.take_sp_as_bound();
  return true;
}

void find_exact_sp(const elf::UnwindRule& rule, elf::Registers& registers, elf::Memory& memory) {
  using Where = elf::Location::Kind;
  const uint64_t bound = registers[kSp];
  const std::optional<uint64_t> fp = registers.value(kFp);
  const auto settle = [&](uint64_t sp) { registers.step(registers[kPc], sp, fp); };
  if (rule.cfa.kind != Where::in_register || rule.cfa.base != kSp ||
      rule.return_address.kind != Where::at_cfa)
    return settle(bound);
  const uint64_t to_slot = rule.cfa.offset + rule.return_address.offset;
  // A callee that was interrupted in its prologue may have its own record just above the bound.
  const auto is_callees = [&](uint64_t sp) {
    return through_thunk(without_signature(memory.word(sp + to_slot).value_or(0))) == registers[kPc];
  };

  // The usual case: the function has a frame record, and x29 points to it. A function that saves x29 only to
  // use it as any other register leaves something else there, which may be what it has saved.
  if (fp && rule.fp.kind == Where::at_cfa) {
    const uint64_t to_record = rule.cfa.offset + rule.fp.offset;
    if (*fp == bound + to_record || (memory.word(bound + to_record) == fp && !is_callees(bound)))
      return settle(bound);
    if (*fp > bound + to_record && holds_return_address(*fp - to_record + to_slot, memory)) {
      return settle(*fp - to_record);
    }
  }

  // The bound is exact if the callee has its record at the top. Otherwise the rest of its frame lies between,
  // and may hold the return addresses of earlier calls. Only a direct call tells the right one from those.
  constexpr uint64_t kMaxCalleeFrame = 4 << 10;
  const uint64_t lowest = (bound + kStackAlignment - 1) / kStackAlignment * kStackAlignment;
  const bool may_be_exact = !is_callees(lowest) && holds_return_address(lowest + to_slot, memory);
  if (may_be_exact && !callee_of(lowest + to_slot, memory)) return settle(lowest);
  for (uint64_t sp = lowest; sp < lowest + kMaxCalleeFrame; sp += kStackAlignment) {
    if (callee_of(sp + to_slot, memory) == rule.function_start) return settle(sp);
  }
  if (may_be_exact) settle(lowest);  // The call went through the PLT, or was followed by a tail call.
}

}  // namespace jitscope::capture
