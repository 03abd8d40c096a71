#pragma once

#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/newest_task.h"
#include "capture/sampling/thread_clock.h"
#include "capture/sampling/tick_watch.h"
#include "capture/sampling/wall_sampler.h"
#include "capture/session/emitter.h"
#include "capture/transport/own_scheduling.h"
#include "capture/transport/protocol.h"

namespace jitscope::capture {

// Keeps every thread of the program sampled for as long as it exists. It gives each thread a ThreadClock, and
// under --wall it also samples the waiting threads. Only the sampling loop's thread uses it.
class SamplingSession {
 public:
  SamplingSession(const StartSampling& order, Emitter& emitter);
  SamplingSession(const SamplingSession&) = delete;
  SamplingSession& operator=(const SamplingSession&) = delete;
  ~SamplingSession();

  // How long to wait from now until the next tick(). It can be long if the caller learns of each thread that
  // starts or ends.
  Nanos interval(bool are_threads_reported);

  // A thread has started or ended. Returns the latest time for the next tick().
  Nanos note_change_of_threads();

  // Returns false when sampling cannot go on.
  bool tick();

  // Starts sampling a thread that has just begun.
  void admit(pid_t tid);

 private:
  struct Thread {
    Nanos found_at = 0;
    Nanos named_at = 0;
    Nanos tried_at = 0;       // To start its clock.
    bool is_expected = true;  // It was there at the start, or has been admitted.
    std::optional<ThreadClock> clock;
    std::optional<TickWatch> ticks;  // If a timer samples it alone.
    std::optional<WallSampler> wall;
  };

  bool scan_threads(Nanos time);
  void add_thread(pid_t tid, Nanos time);
  void start_clock(pid_t tid, Thread& thread, Nanos time);
  void remove_ended_threads(const std::vector<pid_t>& listed, Nanos time);
  void report_name(pid_t tid, Nanos time);
  void follow_missed_ticks(Nanos time);
  void update_cpu_time(Nanos time);
  Nanos scan_interval(bool are_threads_reported) const;
  Nanos wall_interval() const;

  Emitter& emitter_;
  Nanos period_;
  format::Sampler sampler_;
  std::unique_ptr<BlockedStack> blocked_stack_;  // Null without --wall.
  bool spares_receivers_;  // No preload keeps our signals from a thread that blocks them or waits for them.
  OwnScheduling scheduling_;
  std::minstd_rand random_;
  std::map<pid_t, Thread> threads_;
  Nanos scanned_at_ = 0;
  Nanos changed_at_ = now();  // When a thread last started or ended.
  Nanos worked_at_ = 0;       // When the program was last seen using the CPU.
  bool has_unreported_threads_ = false;
  Nanos initial_cpu_ = 0;
  Nanos earlier_cpu_ = 0;  // From before a pause.
  Nanos slept_ = 0;
  Nanos checked_at_ = 0;
  Nanos ticks_checked_at_ = 0;
  bool has_missed_ticks_ = false;
  Descriptor load_average_ = open_load_average();
  pid_t newest_task_ = 0;
  size_t admissions_ = 0;
  bool warned_ = false;
  bool has_fallen_back_ = false;
};

}  // namespace jitscope::capture
