// HotSpot keeps the frame record at the top of each frame. Until that is stored, the return address is in
// x30.

#include "jvm/frames/machine_frames.h"

#include <algorithm>

#include "arch/a64_operands.h"
#include "jvm/engine/layout.h"
#include "jvm/frames/guesses.h"

namespace jitscope::jvm {
namespace {

using a64::Instruction;
using a64::kSize;

// The interpreter's registers in Java 17.
constexpr size_t kMethod = 12;
constexpr size_t kSenderSp = 13;  // On the way into a method.
constexpr size_t kOperands = 20;  // On the way out, it has the caller's sp.
constexpr size_t kBytecode = 22;

// The slots of an interpreted frame, below x29.
constexpr uint64_t kCallerSpSlot = 1 * kWord;
constexpr uint64_t kMethodSlot = 3 * kWord;
constexpr uint64_t kBytecodeSlot = 9 * kWord;

constexpr uint64_t kPair = 2 * kWord;
constexpr Instruction kPushRecord = 0xa9bf7bfd;  // stp x29, x30, [sp, #-16]!
constexpr Instruction kPopRecord = 0xa8c17bfd;   // ldp x29, x30, [sp], #16

Instruction code_at(uint64_t pc) { return load<Instruction>(pc); }

// What `add sp, sp, #N` or `sub` adds, and 0 for any other instruction.
int64_t added_to_sp(Instruction code) {
  const bool is_on_sp = a64::first_register(code) == a64::kSp && a64::second_register(code) == a64::kSp;
  return is_on_sp ? a64::added_constant(code).value_or(0) : 0;
}

CallerRegisters by_link(const Frame& frame, uint64_t sp) {
  return {frame.registers[a64::kLr], sp, frame.at.fp};
}

// Whether one of the last few instructions has restored the frame record, on the way to a return.
bool has_left_frame(uint64_t pc) {
  for (uint64_t at = pc - kSize; at >= pc - Blob::kMargin; at -= kSize) {
    const Instruction code = code_at(at);
    if (a64::loads(code, a64::kLr)) return a64::loads(code, a64::kFp);
    if (a64::is_ret(code) || a64::is_br(code) || a64::is_b(code) || a64::is_call(code)) break;
  }
  return a64::is_ret(code_at(pc));
}

// Follows the prologue from `entry`. Returns nothing if `pc` is past it.
Caller caller_in_prologue(const Frame& frame, const Blob& blob, uint64_t entry) {
  constexpr uint64_t kLongestPrologue = 128;
  if (frame.at.pc - entry > kLongestPrologue) return std::nullopt;
  uint64_t depth = 0;
  bool has_record = false;
  for (uint64_t pc = entry; pc < frame.at.pc; pc += kSize) {
    const Instruction code = code_at(pc);
    depth += code == kPushRecord ? kPair : -added_to_sp(code);
    has_record = has_record || a64::stores(code, a64::kLr);
    if (has_record && depth >= blob.frame_size()) return std::nullopt;
  }
  return has_record ? above(frame, depth - kWord, true) : by_link(frame, frame.at.sp + depth);
}

// An epilogue restores the record and frees the frame, in either order. It then polls for a safepoint.
Caller caller_in_epilogue(const Frame& frame) {
  const Instruction code = code_at(frame.at.pc);
  if (code == kPopRecord) return above(frame, kWord, true);
  return has_left_frame(frame.at.pc) ? Caller(by_link(frame, frame.at.sp + added_to_sp(code))) : std::nullopt;
}

InterpretedFrame read_complete(const Frame& frame) {
  const uint64_t fp = frame.at.fp;
  if (!is_near_above(fp - kBytecodeSlot, frame.at.sp)) return {};
  CallerRegisters caller = by_frame_pointer(frame);
  caller.sp = frame.reader.stack(fp - kCallerSpSlot);
  return {frame.reader.stack(fp - kMethodSlot), frame.reader.stack(fp - kBytecodeSlot),
          is_in_code_cache(caller.pc) ? Caller(caller) : std::nullopt};
}

// For the code between a call and an interpreted frame.
Caller caller_at_entry(const Frame& frame) {
  return first_plausible(frame, {by_link(frame, frame.registers[kSenderSp])});
}

}  // namespace

bool knows_frames_of(int major) { return major == 17; }

bool follows_call(uint64_t pc) { return a64::is_call(code_at(pc - kSize)); }

// In a large code cache, a call to a stub is adrp, add and blr.
uint64_t direct_callee(uint64_t pc) {
  const Instruction call = code_at(pc - kSize);
  if (a64::is_bl(call)) return a64::branch_target(call, pc - kSize).value_or(0);
  const Instruction page = code_at(pc - 3 * kSize);
  const auto offset = a64::added_constant(code_at(pc - 2 * kSize));
  if (!a64::is_blr(call) || !a64::is_adrp(page) || !offset) return 0;
  return a64::data_address(page, pc - 3 * kSize).value_or(0) + *offset;
}

InterpretedFrame read_interpreted(const Frame& frame) {
  InterpretedFrame complete = read_complete(frame);
  if (frame.registers == nullptr) return complete;
  if (Caller caller = caller_in_epilogue(frame)) {
    caller->sp = frame.registers[kOperands] & ~(kPair - 1);
    return {.caller = first_plausible(frame, {*caller})};
  }

  const uint64_t bytecode = frame.registers[kBytecode];
  if (const Bytecode own = bytecode_of(frame.reader, complete.method); bytecode - own.start < own.size) {
    // The caller's sp is the last slot to be filled.
    if (const Caller caller = complete.caller)
      complete.caller =
          first_plausible(frame, {*caller, {caller->pc, frame.registers[kSenderSp], caller->fp}});
    complete.bytecode = bytecode;
    return complete;
  }
  // Just after a return, the registers are still the callee's.
  constexpr uint64_t kLongestReturn = 64;
  const uint64_t method = frame.registers[kMethod];
  if (method == complete.method || frame.at.pc - frame.registers[a64::kLr] < kLongestReturn) return complete;
  Site site;
  const Caller caller = caller_at_entry(frame);
  return caller && describe_site(frame.reader, method, 0, site) ? InterpretedFrame{method, 0, caller}
                                                                : complete;
}

Caller caller_of_method(const Frame& frame, const Blob& blob) {
  const uint64_t size = std::max(blob.frame_size(), kPair);
  const CallerRegisters usual = above(frame, size - kWord, true);
  // Around a call into the JVM, a pair of words is pushed.
  const CallerRegisters with_pair = above(frame, size + kWord, true);
  if (frame.registers == nullptr) {
    const Instruction next = code_at(frame.at.pc);
    const bool pops_pair = added_to_sp(next) == kPair || (next & 0xffff83e0) == (kPopRecord & 0xffff83e0);
    const CallerRegisters caller = pops_pair ? with_pair : usual;
    return is_in_code_cache(caller.pc) ? Caller(caller) : std::nullopt;
  }
  const CallerRegisters frameless = by_link(frame, frame.at.sp);
  Caller special = frame.at.pc < blob.entry() ? frameless : caller_in_prologue(frame, blob, blob.entry());
  if (!special && blob.osr_entry() > blob.entry())
    special = caller_in_prologue(frame, blob, blob.osr_entry());
  if (!special) special = caller_in_epilogue(frame);
  return first_plausible(frame, {special.value_or(usual), usual, with_pair, frameless});
}

Caller caller_of_stub(const Frame& frame, const Blob& blob) {
  const uint64_t size = blob.frame_size();
  const bool has_fp = is_near_above(frame.at.fp, frame.at.sp);
  const CallerRegisters linked = has_fp ? by_frame_pointer(frame) : CallerRegisters{};
  CallerRegisters sized = size > 0 ? above(frame, size - kWord, true) : CallerRegisters{};
  // C2's stubs push the address that their call returns to.
  if (sized.pc == frame.at.pc) sized = above(frame, size + kWord, true);
  if (frame.registers == nullptr) {
    if (frame.at.pc == load(layout.globals.call_stub_return)) return has_fp ? Caller(linked) : std::nullopt;
    return first_plausible(frame, {sized, linked});
  }

  const CallerRegisters frameless = by_link(frame, frame.at.sp);
  if (blob.name() == "atomic entry points") return frameless;  // The JVM itself calls them.
  if (blob.name() == "I2C/C2I adapters") {
    const Caller caller = first_plausible(frame, {frameless});
    return caller ? caller : caller_at_entry(frame);
  }
  if (const Caller caller = caller_in_epilogue(frame)) return first_plausible(frame, {*caller});
  if (code_at(frame.at.pc - kSize) == kPushRecord) return first_plausible(frame, {above(frame, kWord, true)});
  const bool is_dispatch = blob.name() == "vtable chunks" || blob.name() == "MethodHandles adapters";
  if (is_dispatch || code_at(frame.at.pc) == kPushRecord) return first_plausible(frame, {frameless});
  constexpr uint64_t kCallStubSize = 256;
  if (frame.at.pc + kCallStubSize - load(layout.globals.call_stub_return) < 2 * kCallStubSize && has_fp &&
      !is_in_code_cache(linked.pc))
    return linked;
  // x30 keeps the return address until the stub makes a call, so a record that has it is the stub's own.
  if (linked.pc == frameless.pc) return first_plausible(frame, {linked});
  return size > 0 ? first_plausible(frame, {sized, linked, frameless})
                  : first_plausible(frame, {frameless, linked});
}

// Java 17 has no virtual threads.
Caller caller_of_continuation(const Frame& /*frame*/) { return std::nullopt; }

// A call into the JVM loads its target with movz and movk.
std::vector<uint64_t> possible_callees(std::span<const uint8_t> code) {
  std::vector<uint64_t> callees;
  uint64_t constant = 0;
  for (uint64_t at = 0; at < code.size(); at += kSize) {
    const Instruction next = a64::read(code, at);
    if (a64::is_call(next))
      callees.push_back(constant != 0 ? constant
                                      : direct_callee(reinterpret_cast<uint64_t>(&code[at]) + kSize));
    constant = a64::moved_constant(next, constant).value_or(0);
  }
  return callees;
}

}  // namespace jitscope::jvm
