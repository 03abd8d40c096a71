#include "capture/cpu_sampler.h"

#include <ucontext.h>

#include "capture/cpu_ledger.h"
#include "capture/own_tid.h"
#include "capture/process_memory.h"
#include "capture/stack_recorder.h"

namespace jitscope::capture {
namespace {

struct Settings {
  Emitter* emitter = nullptr;
  format::Sampler sampler = format::Sampler::off;
  Nanos period = 0;
  struct sigaction previous {};
};

struct ThreadState {
  CpuLedger ledger;
  OwnStack stack;
  Nanos user_time = 0;  // At the last tick.
  std::atomic<bool> muted = false;
};

// Shared by all threads, so that memory follows the number of cores and not of threads.
struct Workspace {
  std::atomic<bool> busy = false;
  StackRecorder recorder;
};

Settings settings;
std::atomic<bool> ready;
constinit std::array<Workspace, 64> workspaces;

// Other TLS models allocate on first use.
__attribute__((tls_model("initial-exec"))) constinit thread_local ThreadState thread_state;

SIGNAL_SAFE elf::Registers registers_of(const ucontext_t& context) {
  constexpr std::array<int, elf::kRegisterCount> kDwarfOrder = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  elf::Registers registers;
  for (unsigned i = 0; i < kDwarfOrder.size(); ++i)
    registers.set(i, context.uc_mcontext.gregs[kDwarfOrder[i]]);
  return registers;
}

SIGNAL_SAFE Nanos take_weight(const siginfo_t& info) {
  ThreadState& state = thread_state;
  const bool is_tick = info.si_code == SI_TIMER;
  const bool has_perf_event = settings.sampler == format::Sampler::perf_event;
  if (is_tick && has_perf_event) {
    // The kernel adds each tick to user or system time, by where it landed.
    const Nanos user_time = now(kOwnUserTimeClock);
    if (std::exchange(state.user_time, user_time) != user_time) return 0;
  }
  const Nanos cpu = now(CLOCK_THREAD_CPUTIME_ID);
  if (!state.ledger.is_open()) {
    const auto armed_at = reinterpret_cast<Nanos>(info.si_value.sival_ptr);
    state.ledger.open(is_tick ? armed_at : cpu - std::min(cpu, settings.period));
  }
  if (!has_perf_event) return state.ledger.take_all(cpu);
  return is_tick ? state.ledger.take_kernel(cpu, settings.period)
                 : state.ledger.take_user(cpu, settings.period);
}

SIGNAL_SAFE void take_sample(const siginfo_t& info, const ucontext_t& context) {
  Emitter& emitter = *settings.emitter;
  if (!emitter.is_open()) return;
  const Nanos weight = take_weight(info);
  if (weight == 0 || thread_state.muted) return;
  for (Workspace& workspace : workspaces) {
    if (workspace.busy.exchange(true, std::memory_order_acquire)) continue;
    const elf::Registers registers = registers_of(context);
    ProcessMemory memory(thread_state.stack.mapped_from(registers[elf::kSp]));
    if (const auto stack = workspace.recorder.walk(registers, memory, emitter)) {
      StackRecorder::emit({.time = now(), .tid = own_tid(), .weight = weight}, *stack, emitter);
    }
    workspace.busy.store(false, std::memory_order_release);
    return;
  }
  emitter.drop_sample();
}

SIGNAL_SAFE void on_signal(int signal, siginfo_t* info, void* context) {
  if (!ready.load(std::memory_order_acquire)) return;
  const struct sigaction& previous = settings.previous;
  if (info->si_code == SI_TIMER || info->si_code == POLL_IN) {
    const int saved_errno = errno;
    take_sample(*info, *static_cast<const ucontext_t*>(context));
    errno = saved_errno;
  } else if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) {
    if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
    previous.sa_handler(signal);
  }
}

}  // namespace

void install_cpu_sampler(Emitter& emitter, format::Sampler sampler, Nanos period) {
  settings = {&emitter, sampler, period};
  sigaction(kSampleSignal, nullptr, &settings.previous);
  ready.store(true, std::memory_order_release);

  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // A handler of the program's that ran inside ours could jump out, or wait, with a record half written.
  sigfillset(&action.sa_mask);
  sigaction(kSampleSignal, &action, nullptr);
}

bool is_cpu_sampler_installed() {
  struct sigaction current {};
  sigaction(kSampleSignal, nullptr, &current);
  return current.sa_sigaction == on_signal;
}

void mute_own_thread(bool muted) { thread_state.muted = muted; }

bool is_own_thread_muted() { return thread_state.muted; }

}  // namespace jitscope::capture
