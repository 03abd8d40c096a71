#include "jvm/frames/machine_frames.h"

#include <algorithm>

#include "jvm/engine/layout.h"
#include "jvm/frames/guesses.h"

namespace jitscope::jvm {
namespace {

using namespace std::string_view_literals;

// In DWARF order. On the way into an interpreted method, rbx is the method, r13 the caller's rsp, and rax at
// times the return address. Inside it, r13 points to the bytecode.
constexpr size_t kRax = 0;
constexpr size_t kRbx = 3;
constexpr size_t kR13 = 13;

// The slots of an interpreted frame, below rbp.
constexpr uint64_t kCallerSpSlot = 1 * kWord;
constexpr uint64_t kMethodSlot = 3 * kWord;
constexpr uint64_t kBytecodeSlot = 8 * kWord;

std::string_view code_from(uint64_t pc) { return {reinterpret_cast<const char*>(pc), Blob::kMargin}; }

// For the code between a call and an interpreted frame.
Caller caller_at_entry(const Frame& frame) {
  const uint64_t sp = frame.registers[kR13];
  return first_plausible(
      frame, {{frame.reader.stack(frame.at.sp), sp, frame.at.fp}, {frame.registers[kRax], sp, frame.at.fp}});
}

// Follows the prologue from `entry`. Returns nothing if `pc` is past it.
Caller caller_in_prologue(const Frame& frame, const Blob& blob, uint64_t entry) {
  constexpr uint64_t kLongestPrologue = 128;
  if (frame.at.pc - entry > kLongestPrologue) return std::nullopt;
  uint64_t depth = 0;
  bool has_saved_fp = false;
  for (uint64_t pc = entry; pc < frame.at.pc;) {
    const std::string_view code = code_from(pc);
    if (code.starts_with("\x89\x84\x24")) {  // A probe of the stack.
      pc += 7;
    } else if (code.starts_with("\x48\x8b\xec") || code.starts_with("\x48\x89\xe5")) {  // mov rbp, rsp
      pc += 3;
    } else if (code.starts_with('\x55')) {  // push rbp
      depth += kWord;
      has_saved_fp = true;
      pc += 1;
    } else if (code.starts_with("\x48\x81\xec")) {  // sub rsp, which may be followed by the saving of rbp.
      depth += load<uint32_t>(pc + 3);
      pc += 7;
    } else {
      return std::nullopt;
    }
  }
  return depth < blob.frame_size() ? Caller(above(frame, depth, has_saved_fp)) : std::nullopt;
}

// An epilogue is `add rsp; pop rbp`, a poll for a safepoint, and `ret`.
Caller caller_in_epilogue(const Frame& frame) {
  const uint64_t pc = frame.at.pc;
  const auto follows_add = [](uint64_t end) {
    return code_from(end - 4).starts_with("\x48\x83\xc4") || code_from(end - 7).starts_with("\x48\x81\xc4");
  };
  const std::string_view code = code_from(pc);
  if (code[0] == '\x5d') return above(frame, kWord, true);
  const bool is_after_pop = load<char>(pc - 1) == '\x5d' && follows_add(pc - 1);
  const bool is_in_poll = code.starts_with("\x0f\x87") && code[6] == '\xc3';
  return is_after_pop || is_in_poll || code[0] == '\xc3' ? Caller(above(frame, 0, false)) : std::nullopt;
}

InterpretedFrame read_complete(const Frame& frame) {
  const uint64_t fp = frame.at.fp;
  if (!is_near_above(fp - kBytecodeSlot, frame.at.sp)) return {};
  CallerRegisters caller = by_frame_pointer(frame);
  caller.sp = frame.reader.stack(fp - kCallerSpSlot);
  return {frame.reader.stack(fp - kMethodSlot), frame.reader.stack(fp - kBytecodeSlot),
          is_in_code_cache(caller.pc) ? Caller(caller) : std::nullopt};
}

}  // namespace

bool knows_frames_of(int /*major*/) { return true; }

bool follows_call(uint64_t pc) {
  return load<uint8_t>(pc - 5) == 0xe8 ||
         (load<uint8_t>(pc - 2) == 0xff && (load<uint8_t>(pc - 1) & 0xf8) == 0xd0);
}

uint64_t direct_callee(uint64_t pc) { return load<uint8_t>(pc - 5) == 0xe8 ? pc + load<int32_t>(pc - 4) : 0; }

InterpretedFrame read_interpreted(const Frame& frame) {
  InterpretedFrame complete = read_complete(frame);
  if (frame.registers == nullptr) return complete;
  const uint64_t rbx = frame.registers[kRbx];
  const uint64_t r13 = frame.registers[kR13];
  const auto [pc, sp, fp] = frame.at;

  // A method ends with `leave; pop r13; mov rsp, rbx; jmp r13`.
  constexpr std::string_view kExit = "\x41\x5d\x48\x8b\xe3\x41\xff\xe5"sv;
  if (code_from(pc).starts_with(kExit))
    return {.caller = first_plausible(frame, {{frame.reader.stack(sp), rbx, fp}})};
  if (code_from(pc - 2).starts_with(kExit) || code_from(pc - 5).starts_with(kExit))
    return {.caller = first_plausible(frame, {{r13, rbx, fp}})};

  if (const Bytecode own = bytecode_of(frame.reader, complete.method); r13 - own.start < own.size) {
    complete.bytecode = r13;
    return complete;
  }
  if (fp - sp < kBytecodeSlot) {
    CallerRegisters caller = by_frame_pointer(frame);
    caller.sp = fp > sp ? frame.reader.stack(fp - kCallerSpSlot) : r13;
    return {rbx, 0, first_plausible(frame, {caller})};
  }
  Site site;
  const Caller caller = caller_at_entry(frame);
  return caller && describe_site(frame.reader, rbx, 0, site) ? InterpretedFrame{rbx, 0, caller} : complete;
}

Caller caller_of_method(const Frame& frame, const Blob& blob) {
  const uint64_t size = blob.frame_size();
  const CallerRegisters usual = above(frame, std::max(size, kWord) - kWord, size > kWord);
  if (frame.registers == nullptr) return is_in_code_cache(usual.pc) ? Caller(usual) : std::nullopt;
  const CallerRegisters frameless = above(frame, 0, false);
  Caller special = frame.at.pc < blob.entry() ? frameless : caller_in_prologue(frame, blob, blob.entry());
  if (!special && blob.osr_entry() > blob.entry())
    special = caller_in_prologue(frame, blob, blob.osr_entry());
  if (!special) special = caller_in_epilogue(frame);
  // Some sequences push a word or two for a moment.
  return first_plausible(frame, {special.value_or(usual), usual, frameless, above(frame, size, true),
                                 above(frame, size + kWord, true)});
}

Caller caller_of_stub(const Frame& frame, const Blob& blob) {
  const uint64_t size = blob.frame_size();
  const CallerRegisters frameless = above(frame, 0, false);
  const CallerRegisters sized = size > kWord ? above(frame, size - kWord, true) : frameless;
  const bool has_fp = is_near_above(frame.at.fp, frame.at.sp);
  const CallerRegisters linked = has_fp ? by_frame_pointer(frame) : CallerRegisters{};
  if (frame.registers == nullptr) {
    if (size > 0 && is_plausible(frame, sized)) return sized;
    if (!has_fp) return std::nullopt;
    const bool has_native_caller =
        frame.at.pc == load(layout.globals.call_stub_return) || blob.name().starts_with("upcall");
    if (has_native_caller) return linked;
    // The barrier at a method's entry pushes a word before it saves rbp.
    return first_plausible(frame, {linked, {frame.reader.stack(linked.sp), linked.sp + kWord, linked.fp}});
  }

  if (blob.name().starts_with("flush_icache")) return frameless;  // The JVM itself calls it.
  if (blob.name() == "I2C/C2I adapters") {
    const Caller caller = first_plausible(frame, {frameless});
    return caller ? caller : caller_at_entry(frame);
  }
  const std::string_view code = code_from(frame.at.pc);
  const bool is_dispatch = blob.name() == "vtable chunks" || blob.name() == "MethodHandles adapters";
  if (is_dispatch || code[0] == '\x55' || code[0] == '\xc3')
    return first_plausible(frame, {frameless, above(frame, kWord, false)});
  if (code.starts_with("\x48\x8b\xec") || code.starts_with("\x48\x89\xe5"))
    return first_plausible(frame, {above(frame, kWord, true)});
  if (size > 0) return first_plausible(frame, {sized, linked, frameless});
  constexpr uint64_t kCallStubSize = 256;
  if (frame.at.pc + kCallStubSize - load(layout.globals.call_stub_return) < 2 * kCallStubSize && has_fp &&
      !is_in_code_cache(linked.pc))
    return linked;
  // C1's check of a subtype saves four registers, and its caller has pushed two arguments.
  CallerRegisters with_arguments = above(frame, 4 * kWord, false);
  with_arguments.sp += 2 * kWord;
  return first_plausible(frame, {frameless, with_arguments, linked});
}

// Above it are its arguments, if any, and then the frame that entered the continuation. That frame holds no
// other return address. The saved rbp is of no use, since the JVM copies it back as it was.
Caller caller_of_continuation(const Frame& frame) {
  constexpr uint64_t kSmallestEntry = 7 * kWord;
  constexpr uint64_t kLargestEntry = 64 * kWord;
  for (uint64_t depth = kSmallestEntry; depth < kLargestEntry; depth += kWord) {
    if (const Caller caller = first_plausible(frame, {above(frame, depth, true)})) return caller;
  }
  return std::nullopt;
}

std::vector<uint64_t> possible_callees(std::span<const uint8_t> code) {
  constexpr size_t kNearCall = 5;
  constexpr size_t kFarCall = 13;  // mov r10, address; call r10
  std::vector<uint64_t> callees;
  for (size_t i = 0; i + kFarCall <= code.size(); ++i) {
    const auto pc = reinterpret_cast<uint64_t>(&code[i]);
    const std::string_view bytes(reinterpret_cast<const char*>(&code[i]), kFarCall);
    if (bytes.starts_with("\x49\xba") && bytes.ends_with("\x41\xff\xd2")) callees.push_back(load(pc + 2));
    if (const uint64_t callee = direct_callee(pc + kNearCall)) callees.push_back(callee);
  }
  return callees;
}

}  // namespace jitscope::jvm
