#include "capture/cpu_sampler.h"

#include <ucontext.h>

#include "capture/active_emitter.h"
#include "capture/cpu_ledger.h"
#include "capture/own_tid.h"
#include "capture/process_memory.h"
#include "capture/stack_recorder.h"

namespace jitscope::capture {
namespace {

struct Settings {
  std::atomic<format::Sampler> sampler = format::Sampler::off;
  std::atomic<Nanos> period = 0;
  std::atomic<uint64_t> run = 0;  // Counts the starts.
  std::atomic<bool> has_previous = false;
  struct sigaction previous {};
};

struct ThreadState {
  CpuLedger ledger;
  uint64_t run = 0;  // That the ledger was opened in.
  OwnStack stack;
  Nanos user_time = 0;    // At the last tick.
  Nanos system_time = 0;  // At the last tick in the kernel.
  std::atomic<bool> muted = false;
};

// Shared by all threads, so that memory follows the number of cores and not of threads.
struct Workspace {
  std::atomic<bool> busy = false;
  StackRecorder recorder;
};

constinit Settings settings;
constinit std::array<Workspace, 64> workspaces;

SIGNAL_SAFE_THREAD_LOCAL ThreadState thread_state;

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
  const Nanos period = settings.period;
  const bool is_tick = info.si_code == SI_TIMER;
  const bool has_perf_event = settings.sampler == format::Sampler::perf_event;
  if (is_tick && has_perf_event) {
    // The kernel adds each tick to user or system time, by where it landed.
    const Nanos user_time = now(kOwnUserTimeClock);
    if (std::exchange(state.user_time, user_time) != user_time) return 0;
  }
  const Nanos cpu = now(CLOCK_THREAD_CPUTIME_ID);
  if (const uint64_t run = settings.run; std::exchange(state.run, run) != run) {
    const auto armed_at = reinterpret_cast<Nanos>(info.si_value.sival_ptr);
    state.ledger = {is_tick ? armed_at : cpu - std::min(cpu, period), period, scheduler_tick()};
  }
  if (!has_perf_event) return state.ledger.take_all(cpu);
  if (!is_tick) return state.ledger.take_user(cpu);
  const Nanos system_time = now(kOwnUserAndSystemTimeClock) - state.user_time;
  const Nanos earlier = std::exchange(state.system_time, system_time);
  return state.ledger.take_kernel(cpu, system_time - std::min(earlier, system_time));
}

SIGNAL_SAFE void take_sample(const siginfo_t& info, const ucontext_t& context) {
  const ActiveEmitter active;
  if (!active || settings.sampler == format::Sampler::off || HostStack::is_collecting()) return;
  Emitter& emitter = *active;
  const Nanos weight = take_weight(info);
  if (weight == 0 || thread_state.muted) return;
  for (Workspace& workspace : workspaces) {
    if (workspace.busy.exchange(true, std::memory_order_acquire)) continue;
    const elf::Registers registers = registers_of(context);
    ProcessMemory memory(thread_state.stack.mapped_from(registers[elf::kSp]));
    if (const auto stack = workspace.recorder.walk(own_tid(), registers, memory, emitter)) {
      StackRecorder::emit({.time = now(), .tid = own_tid(), .weight = weight}, *stack, emitter);
    }
    workspace.busy.store(false, std::memory_order_release);
    return;
  }
  emitter.drop_sample();
}

SIGNAL_SAFE void on_signal(int signal, siginfo_t* info, void* context) {
  if (!settings.has_previous) return;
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

void start_cpu_sampler(format::Sampler sampler, Nanos period) {
  settings.period = period;
  ++settings.run;
  settings.sampler = sampler;
  // A handler that the program has set since the first start may pass signals on to ours, so it stays.
  if (settings.has_previous) return;
  sigaction(kSampleSignal, nullptr, &settings.previous);
  settings.has_previous = true;

  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // A handler of the program's that ran inside ours could jump out, or wait, with a record half written.
  sigfillset(&action.sa_mask);
  sigaction(kSampleSignal, &action, nullptr);
}

void stop_cpu_sampler() { settings.sampler = format::Sampler::off; }

bool is_cpu_sampler_installed() {
  struct sigaction current {};
  sigaction(kSampleSignal, nullptr, &current);
  return current.sa_sigaction == on_signal;
}

void mute_own_thread(bool muted) { thread_state.muted = muted; }

bool is_own_thread_muted() { return thread_state.muted; }

}  // namespace jitscope::capture
