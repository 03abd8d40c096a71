#include "capture/sampling/wall_sampler.h"

#include <algorithm>
#include <cstdlib>

#include "base/clock.h"
#include "capture/session/threads.h"

namespace jitscope::capture {
namespace {

using format::ThreadState;

constexpr Nanos kRepeatInterval = 10 * kMillisecond;
constexpr Nanos kIntervalsToSettle = 3;
constexpr Nanos kRunDelayInterval = 50 * kMillisecond;

// Always 0 on a kernel without scheduler statistics.
Nanos read_run_delay(pid_t tid) {
  const std::string text = read_task_file(tid, "schedstat");
  const size_t space = text.find(' ');
  return space == std::string::npos ? 0 : std::strtoull(&text[space], nullptr, 10);
}

}  // namespace

WallSampler::WallSampler(pid_t tid, Nanos interval)
    : tid_(tid),
      interval_(interval),
      ledger_(interval),
      last_time_(now()),
      last_cpu_(now(cpu_clock_of(tid))),
      run_delay_(read_run_delay(tid)),
      run_delay_read_at_(last_time_) {}

format::SampleHead WallSampler::head(Nanos weight, ThreadState state) const {
  return {.time = last_time_, .tid = static_cast<uint32_t>(tid_), .weight = weight, .state = state};
}

void WallSampler::flush(Emitter& emitter) {
  if (unreported_wait_ == 0) return;
  emitter.emit_sample({head(std::exchange(unreported_wait_, 0), ThreadState::still_waiting)});
}

void WallSampler::report_time_without_cpu(Emitter& emitter) {
  run_delay_read_at_ = last_time_;
  const Nanos total = std::max(read_run_delay(tid_), run_delay_);
  unreported_run_delay_ += ledger_.take_runnable(total - std::exchange(run_delay_, total));
  if (unreported_run_delay_ >= kMillisecond)
    emitter.emit_sample({head(std::exchange(unreported_run_delay_, 0), ThreadState::runnable)});
}

void WallSampler::report_without_stack(Nanos weight, Emitter& emitter) {
  if (weight > 0) StackRecorder::emit(head(weight, ThreadState::waiting), StacklessTime::waiting, emitter);
}

void WallSampler::tick(Nanos slept, BlockedStack& stacks, Emitter& emitter) {
  const Nanos cpu = now(cpu_clock_of(tid_));
  const Nanos time = now();
  if (cpu < last_cpu_) return;  // It has ended.
  const bool has_not_run = wait_ && wait_->cpu == cpu;
  // The clock stands still on a run queue too. Only a long wait can neglect that.
  const bool is_long_wait =
      has_not_run && time - wait_->seen_at >= std::max(kRepeatInterval, kIntervalsToSettle * interval_);
  if (!is_long_wait && !(has_not_run && BlockedStack::is_blocked(tid_))) {
    flush(emitter);
    wait_.reset();
  }
  const Nanos elapsed = time - std::exchange(last_time_, time);
  const Nanos used = cpu - std::exchange(last_cpu_, cpu);
  if (!is_long_wait) ledger_.add(elapsed, used);
  const Nanos share = interval_ + elapsed - std::min(slept, elapsed);
  if (wait_) {
    // Once a wait is this old, the time between two looks is right on average too, and varies less.
    const bool is_settled = time - wait_->seen_at >= kIntervalsToSettle * interval_;
    unreported_wait_ += is_long_wait ? elapsed : ledger_.take_wait(is_settled ? elapsed : share);
    if (unreported_wait_ >= kRepeatInterval) flush(emitter);
    return;
  }

  const BlockedStack::Sight sight = stacks.look(tid_, emitter);
  if (sight.is_blocked || time - run_delay_read_at_ >= kRunDelayInterval) report_time_without_cpu(emitter);
  if (!sight.is_blocked) return;
  const Nanos weight = ledger_.take_wait(share);
  report_without_stack(ledger_.take_excess() + (sight.stack ? 0 : weight), emitter);
  if (sight.stack && weight > 0 &&
      StackRecorder::emit(head(weight, ThreadState::waiting), *sight.stack, emitter))
    wait_ = {sight.cpu, time};
}

}  // namespace jitscope::capture
