#include "capture/sampling/sampling_session.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "capture/sampling/cpu_sampler.h"
#include "capture/sampling/sample_signal.h"
#include "capture/session/threads.h"
#include "capture/transport/perf_event.h"

namespace jitscope::capture {
namespace {

using format::Sampler;
using format::ThreadEvent;

constexpr Nanos kScanInterval = 10 * kMillisecond;
constexpr Nanos kIdleScanInterval = 50 * kMillisecond;
constexpr Nanos kLongestAtWork = 100 * kMillisecond;
constexpr Nanos kLongestAtRest = 500 * kMillisecond;

constexpr Nanos kRenameDelay = 100 * kMillisecond;

}  // namespace

SamplingSession::SamplingSession(const StartSampling& order, Emitter& emitter)
    : emitter_(emitter),
      period_(kSecond / order.hz),
      sampler_(order.sampler),
      spares_receivers_(emitter.state().is_attached != 0),
      scheduling_(emitter.state().tried_filters),
      random_(now()) {
  if (sampler_ == Sampler::perf_event && !open_perf_event(0, period_)) {
    emitter_.warn("perf_event_open was refused (" + errno_text() + "), so CPU timers took over");
    sampler_ = Sampler::cpu_timer;
  }
  if (order.wall) blocked_stack_ = std::make_unique<BlockedStack>();
  if (order.wall && !read_file("/proc/thread-self/syscall") && errno == EACCES)
    emitter_.warn("waits have no stacks: the process is not dumpable, as after a change of user");
  StackRecorder::prepare();
  start_cpu_sampler(period_);
  emitter_.emit_waiting(format::Sampling{now(), sampler_});
  initial_cpu_ = program_cpu();
  earlier_cpu_ = emitter_.state().cpu_time;
}

SamplingSession::~SamplingSession() {
  threads_.clear();
  stop_cpu_sampler();
  update_cpu_time(now());
  emitter_.state().uncounted_cpu = 0;
  emitter_.emit(format::Sampling{now(), Sampler::off});
}

Nanos SamplingSession::wall_interval() const { return std::clamp(period_, kMillisecond, kScanInterval); }

// What a tick looks for mostly happens just after a thread starts or ends. So the interval is a share of the
// time since then. Some things can happen whenever the program works, and then that counts as a change too.
Nanos SamplingSession::scan_interval(bool are_threads_reported) const {
  constexpr Nanos kShare = 16;
  const bool must_search = !are_threads_reported || has_unreported_threads_;
  const bool has_timer_alone = sampler_ == Sampler::cpu_timer || has_fallen_back_;
  const Nanos since = must_search || has_timer_alone ? std::max(changed_at_, worked_at_) : changed_at_;
  const Nanos longest = worked_at_ == checked_at_ ? kLongestAtWork : kLongestAtRest;
  return std::clamp((now() - since) / kShare, kScanInterval, longest);
}

Nanos SamplingSession::note_change_of_threads() {
  changed_at_ = now();
  return changed_at_ + kScanInterval;
}

Nanos SamplingSession::interval(bool are_threads_reported) {
  if (!blocked_stack_)
    return has_missed_ticks_ ? time_until_just_before_tick() : scan_interval(are_threads_reported);
  // The program falls into step with any rhythm of ours, since each time we wake, the scheduler runs too. So
  // a look is equally likely at every moment, however recent the last.
  constexpr double kLongest = 5;
  const double intervals = std::min(std::exponential_distribution()(random_), kLongest);
  return slept_ = static_cast<Nanos>(intervals * static_cast<double>(wall_interval()));
}

void SamplingSession::follow_missed_ticks(Nanos time) {
  constexpr Nanos kIntervalPerThread = kMillisecond / 10;  // Bounds the cost of reading their clocks.
  if (time - ticks_checked_at_ < threads_.size() * kIntervalPerThread) return;
  ticks_checked_at_ = time;
  std::optional<std::pair<Nanos, pid_t>> neediest;
  for (auto& [tid, thread] : threads_) {
    if (const auto unsampled = thread.ticks ? thread.ticks->check(time) : std::nullopt)
      neediest = std::max(neediest, std::optional(std::pair(*unsampled, tid)));
  }
  has_missed_ticks_ = neediest.has_value();
  scheduling_.stay_on(neediest ? last_cpu_of(neediest->second) : std::nullopt);
}

void SamplingSession::update_cpu_time(Nanos time) {
  constexpr Nanos kIdleShare = 50;
  const Nanos cpu = earlier_cpu_ + std::max(program_cpu(), initial_cpu_) - initial_cpu_;
  emitter_.state().uncounted_cpu = std::max(now(CLOCK_PROCESS_CPUTIME_ID), cpu + 1) - cpu;
  const Nanos earlier = emitter_.state().cpu_time.exchange(cpu);
  if (cpu > earlier + (time - std::exchange(checked_at_, time)) / kIdleShare) worked_at_ = time;
}

bool SamplingSession::tick() {
  const Nanos time = now();
  if (time - checked_at_ >= kScanInterval) {
    reclaim_sample_signal();
    update_cpu_time(time);
    const pid_t newest = newest_task(load_average_);
    if (std::exchange(newest_task_, newest) != newest || newest == 0 ||
        time - scanned_at_ >= kIdleScanInterval) {
      if (!scan_threads(time)) return false;
      scanned_at_ = time;
    }
    follow_missed_ticks(time);
    if (blocked_stack_ || has_missed_ticks_) scheduling_.wake_punctually();
  }
  for (auto& [tid, thread] : threads_) {
    if (thread.wall) thread.wall->tick(slept_, *blocked_stack_, emitter_);
  }
  return true;
}

bool SamplingSession::scan_threads(Nanos time) {
  const auto tids = list_program_threads();
  if (!tids) {
    if (!std::exchange(warned_, true)) emitter_.warn("cannot list threads in /proc: " + errno_text());
    return true;
  }
  remove_ended_threads(*tids, time);
  for (auto& [tid, thread] : threads_) {
    has_unreported_threads_ = has_unreported_threads_ || !thread.is_expected;
    if (!thread.clock && time - thread.tried_at >= thread.tried_at - thread.found_at)
      start_clock(tid, thread, time);
    // A new thread starts with its creator's name, so we look again at the next scan, and once more later.
    const Nanos due = thread.found_at + (thread.named_at == thread.found_at ? 1 : kRenameDelay);
    if (thread.named_at >= due || time < due) continue;
    thread.named_at = time;
    report_name(tid, time);
  }
  for (const pid_t tid : *tids) {
    if (threads_.contains(tid)) continue;
    add_thread(tid, time);
    threads_[tid].is_expected = scanned_at_ == 0;
    changed_at_ = time;
  }
  return !have_all_ended(*tids);
}

void SamplingSession::remove_ended_threads(const std::vector<pid_t>& listed, Nanos time) {
  for (auto entry = threads_.begin(); entry != threads_.end();) {
    auto& [tid, thread] = *entry;
    // A listing can skip a thread while others end, so the clock has the last word.
    if (std::binary_search(listed.begin(), listed.end(), tid) || now(cpu_clock_of(tid)) != 0) {
      ++entry;
      continue;
    }
    if (thread.wall) thread.wall->flush(emitter_);
    emitter_.emit(format::Thread{time, static_cast<uint32_t>(tid), ThreadEvent::ended});
    entry = threads_.erase(entry);
  }
}

void SamplingSession::admit(pid_t tid) {
  // Each thread takes a descriptor, and short ones can come and go by the hundred between two scans.
  constexpr size_t kAdmissionsBetweenRemovals = 16;
  if (++admissions_ % kAdmissionsBetweenRemovals == 0) remove_ended_threads({}, now());
  if (!threads_.contains(tid)) add_thread(tid, now());
  threads_[tid].is_expected = true;
}

void SamplingSession::add_thread(pid_t tid, Nanos time) {
  report_name(tid, time);
  Thread& thread = threads_[tid];
  thread.found_at = thread.named_at = time;
  if (blocked_stack_) thread.wall.emplace(tid, wall_interval());
  start_clock(tid, thread, time);
}

// A thread that is passed over is tried again after as long as we have known it, since each starts with all
// signals blocked.
void SamplingSession::start_clock(pid_t tid, Thread& thread, Nanos time) {
  thread.tried_at = time;
  if (spares_receivers_ && could_receive_sample_signal(tid)) return;
  const ThreadClock& clock = thread.clock.emplace(tid, sampler_, period_);
  if (const int error = clock.error()) {
    const bool has_ended = error == ESRCH || error == EINVAL;
    if (!has_ended && !std::exchange(warned_, true))
      emitter_.warn("some threads are not sampled (" + errno_text(error) + "); raise `ulimit -i`");
    return;
  }
  if (!clock.has_perf_event()) thread.ticks.emplace(tid);
  const int refusal = clock.perf_event_error();
  if (refusal != 0 && refusal != ESRCH && !std::exchange(has_fallen_back_, true)) {
    emitter_.warn("some threads got no perf event (" + errno_text(refusal) + "), so CPU timers sample them");
    emitter_.emit_waiting(format::Sampling{time, Sampler::cpu_timer});
  }
}

void SamplingSession::report_name(pid_t tid, Nanos time) {
  std::string name = read_task_file(tid, "comm");
  if (name.empty()) return;
  name.pop_back();
  emitter_.emit(format::Thread{time, static_cast<uint32_t>(tid), ThreadEvent::system_name, name});
}

}  // namespace jitscope::capture
