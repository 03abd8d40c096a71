#include "capture/cpu_sampler.h"

#include <ucontext.h>

#include "capture/active_emitter.h"
#include "capture/cpu_ledger.h"
#include "capture/own_tid.h"
#include "capture/process_memory.h"
#include "capture/sample_signal.h"
#include "capture/stack_recorder.h"
#include "capture/stackless_time.h"
#include "capture/thread_clock.h"

namespace jitscope::capture {
namespace {

struct Settings {
  std::atomic<format::Sampler> sampler = format::Sampler::off;
  std::atomic<Nanos> period = 0;
  std::atomic<uint64_t> run = 0;  // Counts the starts.
  std::atomic<bool> samples_kernel = true;
};

struct ThreadState {
  CpuLedger ledger;
  uint64_t run = 0;  // That the ledger was opened in.
  OwnStack stack;
  Nanos user_time = 0;    // At the last tick.
  Nanos system_time = 0;  // At the last tick in the kernel.
  std::atomic<Muted> muted = Muted::no;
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

SIGNAL_SAFE void emit_stackless(StacklessTime kind, Nanos weight, Emitter& emitter) {
  const format::Label label = label_of(kind, now(), own_tid());
  if (!emitter.emit_now(label)) return emitter.drop_sample();
  StackRecorder::emit({.time = label.time, .tid = label.tid, .weight = weight}, {{&label.address, 1}},
                      emitter);
}

SIGNAL_SAFE Nanos take_weight(const siginfo_t& info, Emitter& emitter) {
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
    state.ledger = {is_tick ? cpu_in(info.si_value) : cpu - std::min(cpu, period), period, scheduler_tick()};
  }
  if (!settings.samples_kernel) {
    // A timer fires at a tick, so the ticks that were counted as user time say how long it waited.
    const Nanos user_time = has_perf_event ? 0 : now(kOwnUserTimeClock);
    const Nanos ticked = user_time - std::exchange(state.user_time, user_time);
    const auto [user, kernel] =
        state.ledger.split(cpu, std::max(ticked, has_perf_event ? period : scheduler_tick()));
    if (kernel > 0 && state.muted == Muted::no) emit_stackless(StacklessTime::kernel, kernel, emitter);
    return user;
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
  const Nanos weight = take_weight(info, emitter);
  if (weight == 0 || thread_state.muted == Muted::snapshot) return;
  if (thread_state.muted == Muted::profiler) return emit_stackless(StacklessTime::profiler, weight, emitter);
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

}  // namespace

void start_cpu_sampler(format::Sampler sampler, Nanos period) {
  settings.period = period;
  settings.samples_kernel = can_sample_system_calls();
  ++settings.run;
  settings.sampler = sampler;
  install_sample_signal(take_sample);
}

void stop_cpu_sampler() { settings.sampler = format::Sampler::off; }

void mute_own_thread(Muted muted) { thread_state.muted = muted; }

Muted own_thread_muted() { return thread_state.muted; }

}  // namespace jitscope::capture
