#include "capture/unwind/unwinder.h"

#include <sys/auxv.h>

#include <atomic>

#include "arch/machine.h"
#include "arch/stack_frame.h"
#include "capture/calls/entry_hook.h"
#include "capture/calls/thunks.h"
#include "capture/code/live_code.h"
#include "capture/code/loaded_file.h"
#include "capture/unwind/frame_search.h"
#include "elf/dwarf_expression.h"

namespace jitscope::capture {
namespace {

using elf::kFp;
using elf::kPc;
using elf::kSp;
using Where = elf::Location::Kind;

constexpr elf::UnwindRule kNoRule;

std::atomic<jitscope_frame_hook> frame_hook;

// _start has no unwind table in Deno, in Bun or with an old glibc for arm64. It clears the frame pointer.
SIGNAL_SAFE bool is_program_start(uint64_t pc, uint64_t fp) {
  constexpr uint64_t kLongestStart = 128;
  return fp == 0 && pc - getauxval(AT_ENTRY) < kLongestStart;
}

enum class Step { caller, root, failed };

Step step_if(bool stepped) { return stepped ? Step::caller : Step::failed; }

elf::ByteCursor expression_of(const elf::Location& location) {
  return {location.expression, location.expression + location.offset};
}

std::optional<uint64_t> callers_value(const elf::Location& location, unsigned number, uint64_t cfa,
                                      const elf::Registers& registers, elf::Memory& memory) {
  switch (location.kind) {
    case Where::unchanged: return registers.value(number);
    case Where::in_register: return registers.value(location.base);
    case Where::at_cfa: return memory.word(cfa + location.offset);
    case Where::expression: {
      const auto address = elf::evaluate(expression_of(location), registers, memory, cfa);
      return address ? memory.word(*address) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

Step step_by_rule(const elf::UnwindRule& rule, elf::Registers& registers, elf::Memory& memory) {
  if (rule.return_address.kind == Where::undefined) return Step::root;
  if constexpr (kHasLinkRegister) {
    if (registers.is_sp_bound()) return Step::failed;
    if (rule.return_address.kind == Where::unchanged && !registers.has(elf::kReturnAddressColumn))
      return step_if(step_without_link(registers, memory));
  }
  const auto cfa = rule.cfa.kind == Where::expression
                       ? elf::evaluate(expression_of(rule.cfa), registers, memory)
                       : registers.value(rule.cfa.base, rule.cfa.offset);
  // A signal handler may run on a stack of its own.
  if (!cfa || (*cfa < registers[kSp] && !rule.signal_frame)) return Step::failed;
  const auto pc = callers_value(rule.return_address, elf::kReturnAddressColumn, *cfa, registers, memory);
  if (!pc || (*pc == registers[kPc] && *cfa == registers[kSp])) return Step::failed;
  registers.step(*pc, *cfa, callers_value(rule.fp, kFp, *cfa, registers, memory));
  return Step::caller;
}

// What the functions of a jitscope_frame work on.
struct HookContext {
  Unwinder& unwinder;
  elf::Memory& memory;
  Unwinder::Listener& listener;
  bool has_named = false;

  static HookContext& of(const jitscope_frame* frame) { return *static_cast<HookContext*>(frame->reader); }

  static int read(const jitscope_frame* frame, uint64_t address, void* out, size_t size) {
    return of(frame).memory.read(address, out, size) ? 1 : 0;
  }
  static int read_live(const jitscope_frame* frame, uint64_t address, void* out, size_t size) {
    return of(frame).memory.read_live(address, out, size) ? 1 : 0;
  }
  static void add_awaiter(const jitscope_frame* frame, uint64_t address) { of(frame).unwinder.add(address); }
  static void add_frame(const jitscope_frame* frame, const jitscope_named_frame* named) {
    if (!is_valid(named)) return;
    HookContext& self = of(frame);
    self.unwinder.add(self.listener.on_named_frame(*named));
    self.has_named = true;
  }
};

// The hook may replace `location`.
Step step_by_frame_pointer(bool interrupted, bool is_in_binary, Address& location, elf::Registers& registers,
                           HookContext& context) {
  if (!registers.has(kFp)) return Step::failed;
  if (is_program_start(registers[kPc], registers[kFp])) return Step::root;
  elf::Memory& memory = context.memory;
  jitscope_frame frame{.struct_size = sizeof frame,
                       .pc = registers[kPc],
                       .sp = registers[kSp],
                       .fp = registers[kFp],
                       .registers = registers.has_all() ? registers.data() : nullptr,
                       .read = HookContext::read,
                       .reader = &context,
                       .read_live = HookContext::read_live,
                       .add_awaiter = HookContext::add_awaiter,
                       .add_frame = HookContext::add_frame};
  if (const auto hook = frame_hook.load(std::memory_order_acquire)) hook(&frame);
  if (frame.location != 0) location = frame.location;
  if (frame.caller_sp != 0) {
    // With a link register, interrupted code may not have used the stack at all.
    const bool may_be_empty = kHasLinkRegister && interrupted && frame.caller_pc != 0;
    if (frame.caller_sp < frame.sp + (may_be_empty ? 0 : 1)) return Step::failed;
    registers.step(frame.caller_pc, frame.caller_sp, frame.caller_fp);
    registers.take_sp_as_bound();
    return Step::caller;
  }

  if (interrupted && frame.location == 0 &&
      (frame.frameless != 0 ? step_from_frameless(frame.fp, registers, memory)
                            : step_outside_frame(registers, memory))) {
    return Step::caller;
  }
  // Some compilers leave small functions with neither a table nor a frame pointer, as Rust does for C
  // wrappers.
  if (frame.fp < frame.sp || frame.fp % kWord != 0)
    return step_if(is_in_binary && step_from_frameless(UINT64_MAX, registers, memory));
  const uint64_t return_slot = frame.fp + kFpToReturnSlot;
  const auto pc = memory.word(return_slot);
  if (!pc) return Step::failed;
  registers.step(*pc, return_slot + kReturnSlotToCallerSp, memory.word(frame.fp));
  registers.take_sp_as_bound();
  return Step::caller;
}

void remember(StepCache& cache, const elf::Registers& registers, const elf::UnwindRule& rule,
              const jitscope_frame_rule* frame_rule) {
  const Address pc = registers[kPc];
  if (frame_rule != nullptr)
    return cache.add(pc, frame_rule->uses_fp != 0, frame_rule->return_address, frame_rule->saved_fp);
  if (rule.found && rule.return_address.kind == Where::undefined) return cache.set_root(pc);
  const auto plain = elf::plain_form(rule);
  if (!plain) return;
  if (!kHasLinkRegister || plain->uses_fp)
    return cache.add(pc, plain->uses_fp, plain->return_address, plain->saved_fp);
  // A later walk may know only a bound for the stack pointer, so the step must count from the frame record.
  if (!registers.is_sp_bound() &&
      registers.value(kFp, plain->saved_fp) == registers[kSp] + plain->return_address)
    cache.add(pc, true, plain->saved_fp, plain->saved_fp);
}

}  // namespace

void set_frame_hook(jitscope_frame_hook hook) { frame_hook.store(hook, std::memory_order_release); }

const elf::UnwindRule& Unwinder::rule_for(Address pc, const elf::LoadedObject& object, uint64_t identity,
                                          elf::Memory& memory) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  CachedRule& cached = rules_[(pc * kGoldenRatio >> 32) % rules_.size()];
  if (cached.pc != pc || cached.object != identity) {
    CachedSegments& known = segments_[identity % segments_.size()];
    if (known.object != identity) known = {identity, object.readable_segments(memory)};
    cached = {pc, identity, elf::find_unwind_rule(known.segments, object.eh_frame_hdr, pc)};
  }
  return cached.rule;
}

void Unwinder::add(Address frame) {
  if (count_ < frames_.size()) frames_[count_] = frame;
  ++count_;
}

void Unwinder::add_host_frames_below(uint64_t sp, HostStack::View& host) {
  for (; !host.frames.empty() && host.frames.front().stack_address < sp;
       host.frames = host.frames.subspan(1)) {
    add(host.frames.front().label);
  }
}

Unwinder::Stack Unwinder::finish(format::StackEnd end, HostStack::View& host) {
  for (const HostStack::Frame& frame : host.frames) add(frame.label);
  if (count_ > frames_.size()) return {frames_, format::StackEnd::truncated};
  return {{frames_.data(), count_}, end};
}

Unwinder::Stack Unwinder::take(HostStack::View host) {
  count_ = 0;
  return finish(format::StackEnd::root, host);
}

Unwinder::Stack Unwinder::walk(elf::Registers registers, elf::Memory& memory, Listener& listener,
                               HostStack::View host, const FromCall* from_call) {
  std::optional<FrameRules::Reader> frame_rules;
  elf::LoadedObject object;
  uint64_t identity = 0;
  bool interrupted = from_call == nullptr;
  const bool uses_cache = from_call != nullptr && host.frames.empty() && !host.names_generated_code;
  Address location = 0;
  for (count_ = 0; count_ < frames_.size();) {
    if (uses_cache && !interrupted) {
      // This leaves room for the step that follows.
      count_ += from_call->cache.walk(registers, from_call->stack,
                                      std::span(frames_).first(frames_.size() - 1).subspan(count_));
      if (from_call->cache.is_root(registers[kPc])) {
        add(registers[kPc] - 1);
        return finish(format::StackEnd::root, host);
      }
    }
    // A thunk has no frame, and stands for a return address.
    if (is_thunk(registers[kPc])) {
      const bool is_sp_bound = registers.is_sp_bound();
      registers.step(through_thunk(registers[kPc]), registers[kSp], registers.value(kFp));
      if (is_sp_bound) registers.take_sp_as_bound();
      interrupted = false;
    }
    const bool is_at_entry = is_in_entry_stub(location);
    // A return address may already belong to the next line, or the next function.
    location = registers[kPc] - (interrupted ? 0 : 1);
    if (!object.contains(location)) {
      if (const auto found = elf::find_loaded_object(location)) {
        object = *found;
        identity = identity_of(object, memory);
        listener.on_object(object, identity);
      }
    }

    if constexpr (kHasLinkRegister) {
      if (step_from_signal(registers, memory)) {
        add(location);
        interrupted = true;
        continue;
      }
    }

    if (host.names_generated_code && !object.contains(location)) {
      const HostStack::Entry* entry = host.take_entry_above(registers[kSp]);
      add_host_frames_below(entry != nullptr ? entry->sp : UINT64_MAX, host);
      if (count_ == 0) add(location);
      if (entry == nullptr) return finish(format::StackEnd::broken, host);
      registers.step(entry->pc, entry->sp, entry->fp);
      interrupted = false;
      continue;
    }

    const elf::UnwindRule& rule =
        object.contains(location) ? rule_for(location, object, identity, memory) : kNoRule;
    if (!rule.found && !frame_rules) frame_rules.emplace(live_code->frame_rules);
    const jitscope_frame_rule* frame_rule = rule.found ? nullptr : frame_rules->find(location);
    const bool needs_fp = rule.found ? rule.cfa.kind == Where::in_register && rule.cfa.base == kFp
                                     : !is_at_entry && (frame_rule == nullptr || frame_rule->uses_fp != 0);
    if (needs_fp && !registers.has(kFp)) {
      if (const auto fp = recover_frame_pointer(location, registers[kSp], rule, memory)) {
        registers.set(kFp, *fp);
      }
    }
    if constexpr (kHasLinkRegister) {
      if (rule.found && registers.is_sp_bound()) find_exact_sp(rule, registers, memory);
    }
    if (uses_cache && !interrupted && !is_at_entry) remember(from_call->cache, registers, rule, frame_rule);
    HookContext context{*this, memory, listener};
    const Step step =
        is_at_entry  ? step_if(step_from_entry(registers, memory))
        : rule.found ? step_by_rule(rule, registers, memory)
        : frame_rule != nullptr
            ? step_if(step_by_frame_rule(*frame_rule, interrupted, registers, memory))
            : step_by_frame_pointer(interrupted, object.contains(location), location, registers, context);
    // A host's frame that lies in this one's part of the stack is something that this one is doing.
    if (step == Step::caller) add_host_frames_below(registers[kSp], host);
    if (!context.has_named) add(location);
    if (step != Step::caller || registers[kPc] == 0) {
      return finish(step == Step::root ? format::StackEnd::root : format::StackEnd::broken, host);
    }
    interrupted = rule.signal_frame;
  }
  return {frames_, format::StackEnd::truncated};
}

}  // namespace jitscope::capture
