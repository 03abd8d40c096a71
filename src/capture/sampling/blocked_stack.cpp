#include "capture/sampling/blocked_stack.h"

#include <sys/syscall.h>

#include <cstdlib>
#include <cstring>

#include "arch/machine.h"
#include "base/clock.h"
#include "capture/sampling/blocking_calls.h"
#include "capture/unwind/process_memory.h"

namespace jitscope::capture {
namespace {

// Reads a copy where it has one, and the process elsewhere.
class CopiedMemory final : public elf::Memory {
 public:
  CopiedMemory(Address start, std::span<const char> copy) : start_(start), copy_(copy) {}

  bool read(uint64_t address, void* out, size_t size) override {
    const uint64_t offset = address - start_;
    if (offset >= copy_.size() || size > copy_.size() - offset) return rest_.read(address, out, size);
    std::memcpy(out, &copy_[offset], size);
    return true;
  }

 private:
  Address start_;
  std::span<const char> copy_;
  ProcessMemory rest_;
};

Descriptor open_state(pid_t tid) {
  return Descriptor(
      open(("/proc/self/task/" + std::to_string(tid) + "/syscall").c_str(), O_RDONLY | O_CLOEXEC));
}

// The file ends in "sp pc", or says "running". Empty registers mean that it cannot be read.
std::optional<elf::Registers> read_blocked_registers(const Descriptor& state) {
  std::array<char, 256> bytes{};
  const std::string_view text(bytes.data(),
                              std::max<ssize_t>(pread(state.get(), bytes.data(), bytes.size() - 1, 0), 0));
  if (text.starts_with("running")) return std::nullopt;
  const size_t pc = text.rfind(' ');
  const size_t sp = pc == std::string::npos || pc == 0 ? std::string::npos : text.rfind(' ', pc - 1);
  elf::Registers registers;
  if (sp != std::string::npos)
    registers.step(std::strtoull(&text[pc], nullptr, 16), std::strtoull(&text[sp], nullptr, 16),
                   std::nullopt);
  return registers;
}

// glibc keeps a thread's control block, with the head of this list, at the top of its stack.
Address top_of_stack(pid_t tid) {
  if (tid == getpid()) return top_of_main_stack();
  Address head = 0;
  size_t size = 0;
  return syscall(SYS_get_robust_list, tid, &head, &size) == 0 ? head : 0;
}

}  // namespace

bool BlockedStack::is_blocked(pid_t tid) { return read_blocked_registers(open_state(tid)).has_value(); }

BlockedStack::Sight BlockedStack::look(pid_t tid, Emitter& emitter) {
  const Descriptor state = open_state(tid);
  const Address top = top_of_stack(tid);
  const Sight first = look_once(tid, state, top, emitter);
  if (!first.is_blocked || first.stack) return first;
  // The clock also moves if the thread has only just blocked.
  const Sight second = look_once(tid, state, top, emitter);
  return second.is_blocked ? second : first;
}

BlockedStack::Sight BlockedStack::look_once(pid_t tid, const Descriptor& state, Address top,
                                            Emitter& emitter) {
  const auto& code_events = emitter.state().produced[static_cast<size_t>(Kind::code)];
  const uint64_t code_events_before = code_events;
  const Nanos cpu = now(cpu_clock_of(tid));
  const auto has_run = [&] { return now(cpu_clock_of(tid)) != cpu; };
  const auto registers = read_blocked_registers(state);
  if (!registers) return {};
  if (!registers->has(elf::kSp)) return {true, Unwinder::Stack{{}, format::StackEnd::broken}, cpu};
  blocking_calls.add((*registers)[elf::kPc]);

  // A stack that is very deep, or is a coroutine's, is read where it is.
  const Address start = (*registers)[elf::kSp] - kRedZone;
  const bool is_copied =
      start < top && top - start <= copy_.size() && copy_through_kernel(start, copy_.data(), top - start);
  CopiedMemory memory(start, std::span(copy_).first(is_copied ? top - start : 0));
  const auto host = recorder_.ask_host(tid, *registers, memory, emitter);
  if (!host || has_run()) return {.is_blocked = true};

  const auto stack = recorder_.walk(*host, *registers, memory, emitter);
  // A thread that has woken since may have replaced the code that its stack pointed into.
  if ((!is_copied || code_events != code_events_before) && has_run()) return {.is_blocked = true};
  return {true, stack, cpu};
}

}  // namespace jitscope::capture
