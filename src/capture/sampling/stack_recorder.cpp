#include "capture/sampling/stack_recorder.h"

#include <algorithm>
#include <atomic>

#include "capture/session/own_tid.h"

namespace jitscope::capture {
namespace {

// What any recorder has announced, as the identity of a binary plus the serial of the emitter.
constinit std::array<std::atomic<uint64_t>, 509> announced_by_any{};

}  // namespace

class StackRecorder::Announcer final : public Unwinder::Listener {
 public:
  Announcer(StackRecorder& owner, elf::Memory& memory, Emitter* emitter)
      : owner_(owner), memory_(memory), emitter_(emitter) {}

  bool ok() const { return ok_; }

  void on_object(const elf::LoadedObject& object, uint64_t identity) override {
    if (emitter_ == nullptr) return;
    for (const Announced& known : owner_.announced_) {
      if (known.identity == identity) return;
    }
    if (!announce(object, identity)) {
      ok_ = false;
      return;
    }
    for (Announced& known : owner_.announced_) {
      if (known.start < object.end && object.start < known.end) known = {};
    }
    owner_.announced_[owner_.next_++ % owner_.announced_.size()] = {object.start, object.end, identity};
  }

  Address on_named_frame(const jitscope_named_frame& frame) override {
    const std::optional<Address> label = owner_.host_.label(frame, own_tid(), emitter_);
    ok_ = ok_ && label.has_value();
    return label.value_or(0);
  }

 private:
  bool announce(const elf::LoadedObject& object, uint64_t identity) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const uint64_t key = identity + emitter_->serial() * kGoldenRatio;
    std::atomic<uint64_t>& earlier = announced_by_any[key % announced_by_any.size()];
    const LoadedFile file = file_of(object, memory_, owner_.path_);
    // A file that has gone since it was announced keeps the names that the recorder read then.
    if (!file.is_there && earlier == key && closed_libraries()) return true;
    const std::string_view build_id = object.build_id(memory_);
    if (!emitter_->emit_now(format::Module{object.start, object.end - object.start, object.bias, file.path,
                                           build_id.empty() ? file.stamp.bytes() : build_id})) {
      return false;
    }
    earlier = key;
    return true;
  }

  StackRecorder& owner_;
  elf::Memory& memory_;
  Emitter* emitter_;
  bool ok_ = true;
};

void StackRecorder::prepare() { prepare_loaded_files(); }

std::optional<Unwinder::Stack> StackRecorder::try_walk(const HostStack::View& host,
                                                       const elf::Registers& registers, elf::Memory& memory,
                                                       Emitter* emitter,
                                                       const Unwinder::FromCall* from_call) {
  if (emitter != nullptr && std::exchange(emitter_serial_, emitter->serial()) != emitter->serial())
    announced_ = {};
  Announcer announcer(*this, memory, emitter);
  const Unwinder::Stack stack = unwinder_.walk(registers, memory, announcer, host, from_call);
  return announcer.ok() ? std::optional(stack) : std::nullopt;
}

std::optional<Unwinder::Stack> StackRecorder::walk(uint32_t tid, const elf::Registers& registers,
                                                   elf::Memory& memory, Emitter& emitter) {
  const auto host = ask_host(tid, registers, memory, emitter);
  return host ? walk(*host, registers, memory, emitter) : std::nullopt;
}

std::optional<HostStack::View> StackRecorder::ask_host(uint32_t tid, const elf::Registers& registers,
                                                       elf::Memory& memory, Emitter& emitter) {
  const auto host = host_.collect(tid, registers, memory, &emitter);
  if (!host) emitter.drop_sample();
  return host;
}

std::optional<Unwinder::Stack> StackRecorder::walk(const HostStack::View& host,
                                                   const elf::Registers& registers, elf::Memory& memory,
                                                   Emitter& emitter) {
  const auto stack = try_walk(host, registers, memory, &emitter, nullptr);
  if (!stack) emitter.drop_sample();
  return stack;
}

std::optional<Unwinder::Stack> StackRecorder::walk_from_call(const elf::Registers& registers,
                                                             const Unwinder::FromCall& from_call,
                                                             Emitter* emitter) {
  ProcessMemory memory(from_call.stack);
  const auto host = host_.collect(own_tid(), registers, memory, emitter);
  return host ? try_walk(*host, registers, memory, emitter, &from_call) : std::nullopt;
}

std::optional<Unwinder::Stack> StackRecorder::label(std::span<const jitscope_function> functions,
                                                    Emitter* emitter) {
  const auto host = host_.label(functions, emitter);
  return host ? std::optional(unwinder_.take(*host)) : std::nullopt;
}

bool StackRecorder::emit(format::SampleHead head, const Unwinder::Stack& stack, Emitter& emitter) {
  head.end = stack.end;
  return emitter.emit_sample(
      {head, {reinterpret_cast<const char*>(stack.frames.data()), stack.frames.size_bytes()}});
}

void StackRecorder::emit(format::SampleHead head, StacklessTime kind, Emitter& emitter) {
  const format::Label label = label_of(kind, head.time, head.tid);
  if (!emitter.emit_now(label)) return emitter.drop_sample();
  emit(head, {{&label.address, 1}}, emitter);
}

}  // namespace jitscope::capture
