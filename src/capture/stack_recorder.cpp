#include "capture/stack_recorder.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace jitscope::capture {
namespace {

std::array<char, PATH_MAX> executable_path;

}  // namespace

class StackRecorder::Announcer final : public Unwinder::Listener {
 public:
  Announcer(StackRecorder& owner, elf::Memory& memory, Emitter& emitter)
      : owner_(owner), memory_(memory), emitter_(emitter) {}

  bool ok() const { return ok_; }

  void on_object(const elf::LoadedObject& object, uint64_t identity) override {
    for (const Announced& known : owner_.announced_) {
      if (known.identity == identity) return;
    }
    if (!emitter_.emit_now(format::Module{object.start, object.end - object.start, object.bias,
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
  Emitter& emitter_;
  bool ok_ = true;
};

void StackRecorder::prepare() {
  if (executable_path[0] != '\0') return;  // Signal handlers may be reading it.
  const ssize_t size = readlink("/proc/self/exe", executable_path.data(), executable_path.size() - 1);
  executable_path[std::max<ssize_t>(size, 0)] = '\0';
}

std::optional<Unwinder::Stack> StackRecorder::walk(uint32_t tid, const elf::Registers& registers,
                                                   elf::Memory& memory, Emitter& emitter) {
  if (std::exchange(emitter_serial_, emitter.serial()) != emitter.serial()) announced_ = {};
  Announcer announcer(*this, memory, emitter);
  if (const auto host = host_.collect(tid, registers, memory, emitter)) {
    const Unwinder::Stack stack = unwinder_.walk(registers, memory, announcer, *host);
    if (announcer.ok()) return stack;
  }
  emitter.drop_sample();
  return std::nullopt;
}

bool StackRecorder::emit(format::SampleHead head, const Unwinder::Stack& stack, Emitter& emitter) {
  head.end = stack.end;
  return emitter.emit_sample(
      {head, {reinterpret_cast<const char*>(stack.frames.data()), stack.frames.size_bytes()}});
}

}  // namespace jitscope::capture
