#include "capture/unwind/host_stack.h"

#include <atomic>
#include <functional>

#include "base/clock.h"
#include "capture/session/host_values.h"
#include "capture/session/own_tid.h"

namespace jitscope::capture {
namespace {

std::atomic<jitscope_stack_hook> stack_hook;

Address address_for(const format::Label& label) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const std::hash<std::string_view> hash_text;
  const format::Function& function = label.function;
  uint64_t hash = static_cast<uint64_t>(label.kind) << 2 | (label.inlined ? 2 : 0) | (label.compiled ? 1 : 0);
  for (const uint64_t part : {hash_text(function.name), hash_text(function.file), hash_text(label.tier),
                              uint64_t{function.line} << 32 | function.column, uint64_t{label.line}}) {
    hash = (hash ^ hash >> 29) * kGoldenRatio + part;
  }
  hash *= kGoldenRatio;
  return (hash ^ hash >> 32) | format::kLabelBit;
}

}  // namespace

void set_stack_hook(jitscope_stack_hook hook) { stack_hook.store(hook, std::memory_order_release); }

const HostStack::Entry* HostStack::View::take_entry_above(uint64_t sp) {
  while (!entries.empty()) {
    const Entry& entry = entries.front();
    entries = entries.subspan(1);
    if (entry.sp > sp) return &entry;
  }
  return nullptr;
}

// One run of the hook.
struct HostStack::Collection {
  HostStack& owner;
  elf::Memory& memory;
  Emitter* emitter;
  size_t frames = 0;
  size_t entries = 0;
  bool ok = true;

  static Collection& of(const jitscope_stack* stack) { return *static_cast<Collection*>(stack->walker); }

  static int read(const jitscope_stack* stack, uint64_t address, void* out, size_t size) {
    return of(stack).memory.read(address, out, size) ? 1 : 0;
  }

  static int add_frame(jitscope_stack* stack, const jitscope_named_frame* frame) {
    Collection& self = of(stack);
    if (!self.ok || self.frames == self.owner.frames_.size()) return 0;
    if (!is_valid(frame)) return 1;
    const std::optional<Address> label = self.owner.label(*frame, stack->tid, self.emitter);
    self.ok = label.has_value();
    self.owner.frames_[self.frames++] = {frame->stack_address, label.value_or(0)};
    return 1;
  }

  static void add_entry(jitscope_stack* stack, uint64_t pc, uint64_t sp, uint64_t fp) {
    Collection& self = of(stack);
    if (self.entries < self.owner.entries_.size()) self.owner.entries_[self.entries++] = {pc, sp, fp};
  }
};

bool HostStack::announce(format::Label& label, Emitter* emitter) {
  label.address = address_for(label);
  if (emitter == nullptr) return true;
  if (std::exchange(emitter_serial_, emitter->serial()) != emitter->serial()) announced_.fill(0);
  Address& slot = announced_[label.address % announced_.size()];
  if (slot == label.address) return true;
  label.time = now();
  if (!emitter->emit_now(label)) return false;
  slot = label.address;
  return true;
}

std::optional<Address> HostStack::label(const jitscope_named_frame& frame, uint32_t tid, Emitter* emitter) {
  format::Label label{.tid = tid,
                      .kind = static_cast<format::CodeKind>(frame.kind),
                      .inlined = (frame.flags & JITSCOPE_FRAME_INLINED) != 0,
                      .compiled = (frame.flags & JITSCOPE_FRAME_COMPILED) != 0,
                      .tier = view(frame.tier),
                      .function = convert(frame.function),
                      .line = frame.line};
  return announce(label, emitter) ? std::optional(label.address) : std::nullopt;
}

std::optional<HostStack::View> HostStack::label(std::span<const jitscope_function> functions,
                                                Emitter* emitter) {
  const size_t count = std::min(functions.size(), frames_.size());
  for (size_t i = 0; i < count; ++i) {
    format::Label label{.tid = own_tid(), .function = convert(functions[i])};
    if (!announce(label, emitter)) return std::nullopt;
    frames_[i] = {0, label.address};
  }
  return View{{frames_.data(), count}};
}

std::optional<HostStack::View> HostStack::collect(uint32_t tid, const elf::Registers& registers,
                                                  elf::Memory& memory, Emitter* emitter) {
  const jitscope_stack_hook hook = stack_hook.load(std::memory_order_acquire);
  if (hook == nullptr) return View();
  const ThreadFlag<HostStack> collecting;
  Collection collection{*this, memory, emitter};
  jitscope_stack stack{.struct_size = sizeof stack,
                       .tid = tid,
                       .is_own_thread = tid == own_tid() ? 1 : 0,
                       .pc = registers[elf::kPc],
                       .sp = registers[elf::kSp],
                       .fp = registers.has(elf::kFp) ? registers[elf::kFp] : 0,
                       .read = Collection::read,
                       .add_frame = Collection::add_frame,
                       .add_entry = Collection::add_entry,
                       .walker = &collection};
  hook(&stack);
  if (!collection.ok) return std::nullopt;
  return View{{frames_.data(), collection.frames},
              {entries_.data(), collection.entries},
              stack.names_generated_code != 0};
}

}  // namespace jitscope::capture
