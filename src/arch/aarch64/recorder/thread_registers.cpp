#include "recorder/target/attach/thread_registers.h"

#include <elf.h>
#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <ctime>

#include "arch/a64.h"
#include "arch/machine.h"
#include "arch/recorder/bootstrap_layout.h"

namespace jitscope::recorder {
namespace {

constexpr a64::Instruction kSystemCall = 0xd4000001;  // svc #0
constexpr unsigned kNumberRegister = 8;

// What rt_sigreturn restores a thread from.
struct KernelFrame {
  siginfo_t info;
  ucontext_t context;
};

static_assert(offsetof(KernelFrame, context.uc_sigmask) == JITSCOPE_FRAME_MASK);
static_assert(offsetof(KernelFrame, context.uc_mcontext.regs) == JITSCOPE_FRAME_REGISTERS);
static_assert(offsetof(KernelFrame, context.uc_mcontext.__reserved) + offsetof(fpsimd_context, vregs) ==
              JITSCOPE_FRAME_VECTORS);

// The start of the register sets of SVE and of SME's matrix.
struct SetHeader {
  uint32_t size;
  uint32_t max_size;
  uint16_t vector_length;
  uint16_t max_vector_length;
  uint16_t flags;
  uint16_t unused;
};

template <class Values>
bool read_set(pid_t tid, long set, Values& values) {
  iovec place{&values, sizeof values};
  return ptrace(PTRACE_GETREGSET, tid, set, &place) == 0;
}

template <class Record>
void append_record(std::string& records, const Record& record) {
  records.append(reinterpret_cast<const char*>(&record), sizeof record);
}

// Nothing if they do not fit in a frame. A system call drops what SVE's registers have beyond 128 bits.
std::optional<std::string> read_vectors(pid_t tid, bool is_in_system_call) {
  user_fpsimd_struct plain{};
  if (!read_set(tid, NT_PRFPREG, plain)) return std::nullopt;
  fpsimd_context first{{FPSIMD_MAGIC, sizeof first}, plain.fpsr, plain.fpcr};
  std::ranges::copy(plain.vregs, first.vregs);
  std::string records;
  append_record(records, first);

  constexpr uint16_t kIsLive = 1;
  struct {
    SetHeader header;
    std::array<char, sizeof mcontext_t::__reserved - sizeof first - sizeof(sve_context) - 2 * kStackAlignment>
        registers;
  } wide{};
  if (is_in_system_call || !read_set(tid, NT_ARM_SVE, wide) || (wide.header.flags & kIsLive) == 0)
    return records;
  const size_t needed = SVE_SIG_REGS_SIZE(sve_vq_from_vl(wide.header.vector_length));
  const size_t size = (needed + kStackAlignment - 1) / kStackAlignment * kStackAlignment;
  if (size > wide.registers.size()) return std::nullopt;
  append_record(records, sve_context{{SVE_MAGIC, static_cast<uint32_t>(sizeof(sve_context) + size)},
                                     wide.header.vector_length});
  return records.append(wide.registers.data(), size);
}

// SME's matrix and the guarded control stack would each need more of the bootstrap.
bool has_other_state(pid_t tid) {
  constexpr long kMatrix = 0x40c;        // NT_ARM_ZA
  constexpr long kControlStack = 0x410;  // NT_ARM_GCS
  SetHeader matrix{};
  uint64_t control_stack_features = 0;
  return (read_set(tid, kMatrix, matrix) && matrix.size > sizeof matrix) ||
         (read_set(tid, kControlStack, control_stack_features) && control_stack_features != 0);
}

bool is_system_call_at(pid_t tid, Address address) {
  return static_cast<a64::Instruction>(ptrace(PTRACE_PEEKTEXT, tid, address / kWord * kWord, nullptr) >>
                                       8 * (address % kWord)) == kSystemCall;
}

// The result with which the kernel has asked for the restart of a call that we may divert.
ThreadRegisters::Restart restart_of(const SystemCall& call) {
  constexpr size_t kFutexTimeout = 3;
  switch (call.number) {
    case SYS_nanosleep:
    case SYS_restart_syscall: return ThreadRegisters::from_block;
    case SYS_clock_nanosleep:
      return (call.arguments[1] & TIMER_ABSTIME) != 0 ? ThreadRegisters::unless_handled
                                                      : ThreadRegisters::from_block;
    // This one really uses the block. Its deadline is absolute, so making it again does the same.
    case SYS_futex:
      return call.arguments[kFutexTimeout] != 0 ? ThreadRegisters::unless_handled
                                                : ThreadRegisters::if_handler_asks;
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_rt_sigsuspend:
    case SYS_msgrcv: return ThreadRegisters::unless_handled;
    default: return ThreadRegisters::if_handler_asks;
  }
}

bool is_restart(int64_t result) {
  return result <= ThreadRegisters::if_handler_asks && result >= ThreadRegisters::from_block;
}

}  // namespace

uint32_t seccomp_architecture() { return AUDIT_ARCH_AARCH64; }

void check_processor() {}

// The record of the vector registers comes first in every frame, and has a mark.
std::vector<SignalFrame> find_signal_frames(std::span<const uint64_t> stack, Address /*start*/) {
  constexpr size_t kPc = offsetof(ucontext_t, uc_mcontext.pc) / kWord;
  constexpr size_t kMask = offsetof(ucontext_t, uc_sigmask) / kWord;
  constexpr size_t kRecords = offsetof(ucontext_t, uc_mcontext.__reserved) / kWord;
  constexpr uint64_t kMark = uint64_t{sizeof(fpsimd_context)} << 32 | FPSIMD_MAGIC;
  std::vector<SignalFrame> frames;
  for (size_t at = 0; at + kRecords < stack.size(); ++at) {
    if (stack[at + kRecords] == kMark) frames.push_back({stack[at + kPc], stack[at + kMask]});
  }
  return frames;
}

std::optional<ThreadRegisters> ThreadRegisters::read(pid_t tid, const std::optional<SystemCall>& earlier) {
  ThreadRegisters registers;
  ThreadState& state = registers.values_;
  // The registers of 32-bit code are fewer, and leave the last of ours 0.
  if (!read_set(tid, NT_PRSTATUS, state.general) || state.general.pc == 0 ||
      !read_set(tid, NT_ARM_TLS, state.thread_pointer) || has_other_state(tid)) {
    return std::nullopt;
  }
  const auto* x = state.general.regs;
  if (earlier && x[kNumberRegister] == static_cast<uint64_t>(earlier->number) &&
      std::equal(earlier->arguments.begin() + 1, earlier->arguments.end(), x + 1)) {
    state.first_argument = earlier->arguments[0];
    if (is_system_call_at(tid, state.general.pc - a64::kSize)) state.result = static_cast<int64_t>(x[0]);
    if (is_system_call_at(tid, state.general.pc) && x[0] == state.first_argument)
      state.result = restart_of(*earlier);
  }
  // A call that has begun since may have to be restarted from the kernel's block, which only the kernel can
  // do.
  if (!state.result && is_system_call_at(tid, state.general.pc)) return std::nullopt;
  auto vectors = read_vectors(tid, state.result.has_value());
  if (!vectors) return std::nullopt;
  state.vectors = std::move(*vectors);
  return registers;
}

bool ThreadRegisters::write(pid_t tid) const {
  user_regs_struct general = values_.general;
  iovec place{&general, sizeof general};
  return ptrace(PTRACE_SETREGSET, tid, long{NT_PRSTATUS}, &place) == 0;
}

Address ThreadRegisters::pc() const { return values_.general.pc; }

Address ThreadRegisters::sp() const { return values_.general.sp; }

Address ThreadRegisters::thread_pointer() const { return values_.thread_pointer; }

std::optional<SystemCall> ThreadRegisters::system_call() const {
  if (!values_.result) return std::nullopt;
  const auto* x = values_.general.regs;
  return SystemCall{static_cast<int64_t>(x[kNumberRegister]),
                    {values_.first_argument, x[1], x[2], x[3], x[4], x[5]},
                    *values_.result};
}

// The kernel has made its decision already, so this restarts the call in its place.
void ThreadRegisters::set_system_call(const SystemCall& call) {
  user_regs_struct& general = values_.general;
  if (is_restart(values_.result.value_or(0))) general.pc += a64::kSize;
  std::ranges::copy(call.arguments, general.regs);
  general.regs[kNumberRegister] = call.number;
  values_.first_argument = call.arguments[0];
  values_.result = call.result;
  if (is_restart(call.result)) {
    general.pc -= a64::kSize;
  } else {
    general.regs[0] = call.result;
  }
}

// The words are a signal frame. The bootstrap gets its two arguments in registers.
std::vector<uint64_t> ThreadRegisters::divert_to(Address bootstrap) {
  user_regs_struct& general = values_.general;
  const int64_t result = values_.result.value_or(0);
  if (result == from_block) general.regs[kNumberRegister] = SYS_restart_syscall;

  // Its alternate signal stack has no size. The kernel refuses that, and keeps the one that the thread has.
  KernelFrame frame{};
  mcontext_t& saved = frame.context.uc_mcontext;
  std::ranges::copy(general.regs, saved.regs);
  saved.sp = general.sp;
  saved.pc = general.pc;
  saved.pstate = general.pstate;
  std::ranges::copy(values_.vectors, saved.__reserved);
  std::vector<uint64_t> words(sizeof frame / kWord);
  std::memcpy(words.data(), &frame, sizeof frame);

  // restart_syscall fails with EINTR by itself if a handler has run.
  general.regs[0] = result == if_handler_asks  ? handler_without_restart
                    : result == unless_handled ? any_handler
                                               : no_handler;
  general.regs[1] = result == from_block ? 1 : 0;
  general.sp = (general.sp - sizeof frame) / kStackAlignment * kStackAlignment;
  general.pc = bootstrap;
  general.pstate = 0;  // An indirect branch may have just left its type there.
  return words;
}

}  // namespace jitscope::recorder
