#include "capture/sampling/cpu_sampler.h"

#include <sys/resource.h>
#include <ucontext.h>

#include "arch/capture/signal_context.h"
#include "capture/sampling/blocking_calls.h"
#include "capture/sampling/cpu_ledger.h"
#include "capture/sampling/sample_signal.h"
#include "capture/sampling/stack_recorder.h"
#include "capture/sampling/thread_clock.h"
#include "capture/sampling/walk_pace.h"
#include "capture/session/active_emitter.h"
#include "capture/session/own_tid.h"
#include "capture/transport/stackless_time.h"
#include "capture/unwind/process_memory.h"

namespace jitscope::capture {
namespace {

struct Settings {
  std::atomic<bool> is_on = false;
  std::atomic<Nanos> period = 0;
  std::atomic<uint64_t> run = 0;  // Counts the starts.
  std::atomic<bool> samples_kernel = true;
};

struct SampledThread {
  CpuLedger ledger;
  WalkPace pace;
  uint64_t run = 0;  // That the ledger was opened in.
  OwnStack stack;
  Nanos signalled_at = 0;  // In the thread's CPU time.
  Nanos user_time = 0;     // At the last tick.
  Nanos system_time = 0;   // At the last tick in the kernel.
  uint64_t waits = 0;      // At the last sample in user mode.
  std::atomic<bool> is_settling = false;
  std::atomic<Muted> muted = Muted::no;
};

// Shared by all threads, so that memory follows the number of cores and not of threads.
struct Workspace {
  std::atomic<bool> busy = false;
  StackRecorder recorder;
};

constinit Settings settings;
constinit std::array<Workspace, 64> workspaces;

SIGNAL_SAFE_THREAD_LOCAL SampledThread thread_state;

SIGNAL_SAFE void emit_own(StacklessTime kind, Nanos weight, Emitter& emitter) {
  StackRecorder::emit({.time = now(), .tid = own_tid(), .weight = weight}, kind, emitter);
}

SIGNAL_SAFE uint64_t take_waits() {
  rusage usage{};
  if (getrusage(RUSAGE_THREAD, &usage) != 0) return 0;
  return usage.ru_nvcsw - std::exchange(thread_state.waits, usage.ru_nvcsw);
}

SIGNAL_SAFE Nanos take_weight(const siginfo_t& info, const ucontext_t& context, Emitter& emitter) {
  SampledThread& state = thread_state;
  const Nanos period = settings.period;
  const bool is_tick = info.si_code == SI_TIMER;
  const bool has_perf_event = !is_tick || note_in(info.si_value).has_perf_event;
  if (is_tick && has_perf_event) {
    // The kernel adds each tick to user or system time, by where it landed.
    const Nanos user_time = now(kOwnUserTimeClock);
    if (std::exchange(state.user_time, user_time) != user_time) return 0;
  }
  const Nanos cpu = state.signalled_at = now(CLOCK_THREAD_CPUTIME_ID);
  if (const uint64_t run = settings.run; std::exchange(state.run, run) != run) {
    const Nanos spacing = has_perf_event ? period : std::max(period, scheduler_tick());
    state.ledger = {is_tick ? note_in(info.si_value).cpu : cpu - std::min(cpu, period), spacing,
                    scheduler_tick()};
    // A timer's first sample comes early by as much as a thread runs on after its last, on average.
    if (!has_perf_event && settings.samples_kernel) return std::max(state.ledger.take_all(cpu), spacing);
  }
  if (!(is_tick && has_perf_event) && !state.ledger.is_due(cpu)) return 0;
  if (!settings.samples_kernel) {
    // A timer fires at a tick, so the ticks that were counted as user time say how long it waited.
    const Nanos user_time = has_perf_event ? 0 : now(kOwnUserTimeClock);
    const Nanos ticked = user_time - std::exchange(state.user_time, user_time);
    const auto [user, kernel] =
        state.ledger.split(cpu, std::max(ticked, has_perf_event ? period : scheduler_tick()));
    if (kernel > 0 && state.muted == Muted::no) emit_own(StacklessTime::kernel, kernel, emitter);
    return user;
  }
  if (!has_perf_event) return state.ledger.take_all(cpu);
  if (!is_tick) {
    const Nanos user = state.ledger.take_user(cpu, take_waits());
    const Nanos overdue = state.ledger.take_overdue();
    if (overdue > 0 && state.muted == Muted::no) emit_own(StacklessTime::kernel, overdue, emitter);
    return user;
  }
  const Nanos system_time = now(kOwnUserAndSystemTimeClock) - state.user_time;
  const Nanos earlier = std::exchange(state.system_time, system_time);
  return state.ledger.take_kernel(cpu, system_time - std::min(earlier, system_time),
                                  blocking_calls.may_block(registers_of(context)[elf::kPc]));
}

SIGNAL_SAFE void account_for_walk(size_t frames, Emitter& emitter) {
  SampledThread& state = thread_state;
  Nanos cost = now(CLOCK_THREAD_CPUTIME_ID) - state.signalled_at;
  if (const Nanos padding = state.pace.padding(frames, cost, state.ledger.period())) {
    for (const Nanos end = now() + padding; now() < end;) continue;
    cost = now(CLOCK_THREAD_CPUTIME_ID) - state.signalled_at;
  }
  if (const Nanos overhead = state.ledger.take_overhead(cost))
    emit_own(StacklessTime::profiler, overhead, emitter);
}

SIGNAL_SAFE void take_sample(const siginfo_t& info, const ucontext_t& context) {
  const ActiveEmitter active;
  if (!active || !settings.is_on || thread_state.is_settling || HostStack::is_collecting()) return;
  Emitter& emitter = *active;
  const Nanos weight = take_weight(info, context, emitter);
  if (weight == 0 || thread_state.muted == Muted::snapshot) return;
  if (thread_state.muted == Muted::profiler) return emit_own(StacklessTime::profiler, weight, emitter);
  for (Workspace& workspace : workspaces) {
    if (workspace.busy.exchange(true, std::memory_order_acquire)) continue;
    const elf::Registers registers = registers_of(context);
    ProcessMemory memory(thread_state.stack.mapped_from(registers[elf::kSp]));
    const auto stack = workspace.recorder.walk(own_tid(), registers, memory, emitter);
    if (stack) StackRecorder::emit({.time = now(), .tid = own_tid(), .weight = weight}, *stack, emitter);
    workspace.busy.store(false, std::memory_order_release);
    return account_for_walk(stack ? stack->frames.size() : 0, emitter);
  }
  emitter.drop_sample();
}

}  // namespace

void start_cpu_sampler(Nanos period) {
  settings.period = period;
  settings.samples_kernel = can_sample_system_calls();
  ++settings.run;
  settings.is_on = true;
  install_sample_signal(take_sample);
}

void stop_cpu_sampler() { settings.is_on = false; }

void settle_own_thread() {
  const ActiveEmitter active;
  SampledThread& state = thread_state;
  if (!active || !settings.is_on || state.run != settings.run) return;
  state.is_settling = true;
  if (const Nanos unclaimed = state.ledger.take_unclaimed())
    emit_own(StacklessTime::kernel, unclaimed, *active);
  state.is_settling = false;
}

void mute_own_thread(Muted muted) { thread_state.muted = muted; }

Muted own_thread_muted() { return thread_state.muted; }

}  // namespace jitscope::capture
