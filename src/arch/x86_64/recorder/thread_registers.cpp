#include "recorder/target/attach/thread_registers.h"

#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <cstddef>
#include <tuple>

#include "arch/machine.h"
#include "base/error.h"

namespace jitscope::recorder {
namespace {

constexpr uint64_t kCodeSegment = 0x33;  // Of 64-bit code.
constexpr uint64_t kSystemCallSize = 2;

}  // namespace

uint32_t seccomp_architecture() { return AUDIT_ARCH_X86_64; }

void check_processor() {
  // Every processor with AVX has XSAVE.
  if (__builtin_cpu_supports("avx") == 0) throw Error("attaching needs a processor with AVX");
}

// A frame is a ucontext_t with a signal mask of one word. The vector registers follow within a page.
std::vector<SignalFrame> find_signal_frames(std::span<const uint64_t> stack, Address start) {
  constexpr size_t kRegisters = offsetof(ucontext_t, uc_mcontext.gregs) / kWord;
  constexpr size_t kVectors = offsetof(ucontext_t, uc_mcontext.fpregs) / kWord;
  constexpr size_t kMask = offsetof(ucontext_t, uc_sigmask) / kWord;
  constexpr uint64_t kAllFlags = 7;
  std::vector<SignalFrame> frames;
  for (size_t at = 0; at + kMask < stack.size(); ++at) {
    if (stack[at] <= kAllFlags &&
        static_cast<uint16_t>(stack[at + kRegisters + REG_CSGSFS]) == kCodeSegment &&
        stack[at + kVectors] - (start + at * kWord) < page_size()) {
      frames.push_back({stack[at + kRegisters + REG_RIP], stack[at + kMask]});
    }
  }
  return frames;
}

std::optional<ThreadRegisters> ThreadRegisters::read(pid_t tid,
                                                     const std::optional<SystemCall>& /*earlier*/) {
  ThreadRegisters registers;
  const bool ok = ptrace(PTRACE_GETREGS, tid, nullptr, &registers.values_) == 0;
  return ok && registers.values_.cs == kCodeSegment ? std::optional(registers) : std::nullopt;
}

bool ThreadRegisters::write(pid_t tid) const { return ptrace(PTRACE_SETREGS, tid, nullptr, &values_) == 0; }

Address ThreadRegisters::pc() const { return values_.rip; }

Address ThreadRegisters::sp() const { return values_.rsp; }

Address ThreadRegisters::thread_pointer() const { return values_.fs_base; }

std::optional<SystemCall> ThreadRegisters::system_call() const {
  const user_regs_struct& v = values_;
  if (static_cast<int64_t>(v.orig_rax) < 0) return std::nullopt;
  return SystemCall{static_cast<int64_t>(v.orig_rax),
                    {v.rdi, v.rsi, v.rdx, v.r10, v.r8, v.r9},
                    static_cast<int64_t>(v.rax)};
}

void ThreadRegisters::set_system_call(const SystemCall& call) {
  user_regs_struct& v = values_;
  std::tie(v.rdi, v.rsi, v.rdx, v.r10, v.r8, v.r9) = std::tuple_cat(call.arguments);
  v.orig_rax = call.number;
  v.rax = call.result;
}

std::vector<uint64_t> ThreadRegisters::divert_to(Address bootstrap) {
  user_regs_struct& v = values_;
  InterruptedBy interrupted_by = no_handler;
  const int64_t result = system_call().value_or(SystemCall()).result;
  if (result == if_handler_asks || result == always || result == unless_handled || result == from_block) {
    // The kernel would do this as the thread resumes. It keeps the rest of a timeout for restart_syscall,
    // which fails with EINTR by itself if a handler has run.
    v.rip -= kSystemCallSize;
    v.rax = result == from_block ? SYS_restart_syscall : v.orig_rax;
    if (result == if_handler_asks) interrupted_by = handler_without_restart;
    if (result == unless_handled) interrupted_by = any_handler;
  }
  std::vector<uint64_t> words = {interrupted_by, v.rip};
  v.rsp -= kRedZone + words.size() * kWord;
  v.rip = bootstrap;
  v.orig_rax = UINT64_MAX;
  return words;
}

}  // namespace jitscope::recorder
