#include "capture/stack_recorder.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "capture/own_tid.h"

namespace jitscope::capture {
namespace {

std::array<char, PATH_MAX> executable_path;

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
    if (!emitter_->emit_now(format::Module{object.start, object.end - object.start, object.bias,
                                           path_of(object), object.build_id(memory_)})) {
      ok_ = false;
      return;
    }
    for (Announced& known : owner_.announced_) {
      if (known.start < object.end && object.start < known.end) known = {};
    }
    owner_.announced_[owner_.next_++ % owner_.announced_.size()] = {object.start, object.end, identity};
  }

 private:
  std::string_view path_of(const elf::LoadedObject& object) {
    const std::string_view name = object.name;
    if (name.empty()) return executable_path.data();
    if (name.starts_with('/') || name.find('/') == std::string_view::npos) return name;
    auto& path = owner_.path_;
    const long size = syscall(SYS_getcwd, path.data(), path.size());
    if (size <= 0) return name;
    path[size - 1] = '/';
    return {path.data(), size + name.copy(path.data() + size, path.size() - size)};
  }

  StackRecorder& owner_;
  elf::Memory& memory_;
  Emitter* emitter_;
  bool ok_ = true;
};

void StackRecorder::prepare() {
  // Only once, since signal handlers may be reading it. Its last byte stays zero.
  [[maybe_unused]] static const ssize_t size =
      readlink("/proc/self/exe", executable_path.data(), executable_path.size() - 1);
}

std::optional<Unwinder::Stack> StackRecorder::try_walk(uint32_t tid, const elf::Registers& registers,
                                                       elf::Memory& memory, Emitter* emitter,
                                                       const Unwinder::FromCall* from_call) {
  if (emitter != nullptr && std::exchange(emitter_serial_, emitter->serial()) != emitter->serial())
    announced_ = {};
  const auto host = host_.collect(tid, registers, memory, emitter);
  if (!host) return std::nullopt;
  Announcer announcer(*this, memory, emitter);
  const Unwinder::Stack stack = unwinder_.walk(registers, memory, announcer, *host, from_call);
  return announcer.ok() ? std::optional(stack) : std::nullopt;
}

std::optional<Unwinder::Stack> StackRecorder::walk(uint32_t tid, const elf::Registers& registers,
                                                   elf::Memory& memory, Emitter& emitter) {
  const auto stack = try_walk(tid, registers, memory, &emitter, nullptr);
  if (!stack) emitter.drop_sample();
  return stack;
}

std::optional<Unwinder::Stack> StackRecorder::walk_from_call(const elf::Registers& registers,
                                                             const Unwinder::FromCall& from_call,
                                                             Emitter* emitter) {
  ProcessMemory memory(from_call.stack);
  return try_walk(own_tid(), registers, memory, emitter, &from_call);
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

}  // namespace jitscope::capture
