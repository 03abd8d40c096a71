#include "recorder/recorder.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>

#include <algorithm>
#include <list>

#include "base/clock.h"
#include "base/error.h"
#include "recorder/control.h"
#include "recorder/drain/process_stream.h"
#include "recorder/target/attach/task_status.h"
#include "recorder/target/process_watch.h"
#include "recorder/target/sampler_probe.h"
#include "recorder/target/unrecorded_processes.h"
#include "recorder/windows.h"

namespace jitscope::recorder {
namespace {

using capture::Request;

constexpr Nanos kPollInterval = 40 * kMillisecond;
constexpr Nanos kLongestInterval = 500 * kMillisecond;
constexpr Nanos kStopTimeout = 250 * kMillisecond;
constexpr Nanos kRequestTimeout = 5 * kSecond;
constexpr Nanos kNever = UINT64_MAX;

// Each process takes two descriptors.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// The draining thread. It admits processes, empties their rings into the output thread's queue, and decides
// when sampling starts, when a file ends and when the recording ends.
class Recorder {
 public:
  Recorder(const RecordOptions& options, Target& target)
      : options_(options),
        target_(target),
        listener_(capture::listen_on(session_.socket_name)),
        output_(options.output, options.rotation,
                {now(), now(CLOCK_REALTIME), options.hz, options.wall, JITSCOPE_VERSION,
                 target.command_line(), options.labels},
                options.ring_size) {
    if (!listener_) throw Error("cannot open a socket for the agents: " + errno_text());
    choose_sampler();
    start_at_ = options.paused || target.is_attached() ? kNever : now() + options.delay;
    if (starts_at_once()) start_sampling();
  }

  capture::SessionVariable session_variable() const {
    capture::SessionVariable variable = session_;
    variable.settings = {.token = session_.settings.token,
                         .ring_size = options_.ring_size,
                         .sampling = starts_at_once() ? order_ : capture::StartSampling(),
                         .calls = options_.calls,
                         .allocations = options_.allocations,
                         .trace = options_.trace,
                         .snapshot_at_exit = options_.snapshots.at_exit,
                         .snapshot_without_room = options_.snapshots.without_room,
                         .awaiters = options_.awaiters,
                         .native_interval = options_.native_interval};
    variable.settings.allocations.paused = !starts_at_once();
    return variable;
  }

  RecordResult run() {
    RecordResult result;
    try {
      output_.start();
      const ProcessWatch program(target_.pid());
      if (target_.is_attached()) {
        record_visit(program);
      } else {
        unrecorded_.watch(target_.pid());
        while (!target_.has_ended() && now() < stop_at_) step(program);
      }
      finish();
    } catch (const std::exception& error) {
      result.failure = error.what();
    }
    // Hanging up tells the agents to stop.
    streams_.clear();
    result.output = output_.summary();
    snapshots_.answer_last(output_);
    windows_.answer_last(result.failure);
    listener_.reset();
    const bool ok = result.failure.empty();
    for (const Descriptor& waiting : stop_requests_) {
      capture::send_message(waiting, capture::Reply{ok, ok ? output_.file_name() : result.failure});
    }
    result.tally = tally_;
    return result;
  }

 private:
  struct Caller {
    Descriptor socket;
    Nanos deadline;
    pid_t pid = 0;  // If we made the socket, and so are its peer ourselves.
  };

  void warn(std::string message) { output_.warn(std::move(message)); }

  // Then each process samples from its first moment, without waiting to hear from us.
  bool starts_at_once() const { return !options_.paused && options_.delay == 0 && !target_.is_attached(); }

  void choose_sampler() {
    const std::string refusal = options_.force_timer ? "" : perf_event_refusal();
    if (!refusal.empty())
      warn(refusal + ", so CPU timers took over; they sample at most once a scheduler tick");
    const bool use_timer = options_.force_timer || !refusal.empty();
    order_ = {options_.hz, options_.wall,
              use_timer ? format::Sampler::cpu_timer : format::Sampler::perf_event};
  }

  void start_sampling() {
    started_ = true;
    start_at_ = kNever;
    windows_.note_sampling();
    if (time_left_) stop_at_ = now() + *time_left_;
    for (ProcessStream& stream : streams_) stream.start_sampling(&order_);
  }

  void start_window() {
    start_sampling();
    if (tally_.processes > 0) schedule_rotation(now());
  }

  std::vector<std::string> end_window() {
    start_at_ = kNever;
    if (const Nanos time = now(); stop_at_ != kNever && stop_at_ > time)
      time_left_ = std::exchange(stop_at_, kNever) - time;
    return target_.is_attached() ? std::vector<std::string>() : unrecorded_.warnings(std::nullopt);
  }

  // A heap trace is one chain of events. From an attached process `stop` detaches, unless it began paused.
  bool can_have_more_windows() const {
    return output_.can_have_more_files() && options_.trace.every == 0 &&
           (!target_.is_attached() || options_.paused);
  }

  // Records an attached process. Sampling starts once its agent has reported the existing code.
  void record_visit(const ProcessWatch& program) {
    Visit visit = target_.take_visit();
    if (!visit.may_use_perf_events && order_.sampler != format::Sampler::cpu_timer) {
      warn(
          "the process's seccomp filter may forbid perf_event_open, so CPU timers took over; they sample at "
          "most once a scheduler tick");
      order_.sampler = format::Sampler::cpu_timer;
    }
    callers_.push_back({std::move(visit.socket), now() + kRequestTimeout, target_.pid()});
    // Returns false if the user has cut it short.
    const auto run_while = [&](auto condition) {
      while (!target_.has_ended() && condition()) {
        step(program);
        if (target_.take_request_to_detach()) return false;
      }
      return true;
    };
    const auto is_there = [&] { return !streams_.empty() && !streams_.front().has_left(); };
    const auto is_joining = [&] { return !callers_.empty() && callers_.front().pid != 0; };
    const bool is_ready =
        run_while([&] { return is_joining() || (is_there() && streams_.front().is_preparing()); });
    if (is_ready && options_.duration != 0) {
      if (!options_.paused && !started_) start_at_ = now() + options_.delay;
      run_while([&] { return is_there() && now() < stop_at_; });
    }
    start_at_ = stop_at_ = rotate_at_ = kNever;
    if (is_ready && is_there() && options_.snapshots.at_exit && streams_.front().request_snapshot())
      run_while([&] { return is_there() && streams_.front().snapshots().is_busy; });
    if (streams_.empty() || is_there()) return;
    // A process that is killed hangs up first, and may then take a while to free its memory.
    stop_at_ = now() + kStopTimeout;
    run_while([&] { return now() < stop_at_; });
    stop_at_ = kNever;
    run_while([&] { return !TaskStatus(target_.pid()).has_memory(); });
    if (!target_.has_ended())
      warn("the process has called exec or stopped recording, so the file ends there");
  }

  void step(const ProcessWatch& program) {
    if (now() >= start_at_) start_sampling();
    if (wait_for_news(program) || !can_accept_) accept_callers();
    serve_callers();
    if (!target_.is_attached()) unrecorded_.poll();
    drain();
    if (windows_.is_sampling()) snapshots_.ask_if_due();
    windows_.serve();
    snapshots_.answer(output_);
    // A file that began as the recording ends would be empty, and --keep could remove a good one for it.
    if (now() >= next_rotation() && now() < stop_at_ && !target_.has_ended()) rotate();
    output_.end_pass();
  }

  // A heap snapshot cannot be split over two files.
  Nanos next_rotation() const {
    const bool must_wait = std::any_of(streams_.begin(), streams_.end(), [](const ProcessStream& stream) {
      return stream.is_inside_snapshot();
    });
    return must_wait || windows_.is_stopped() ? kNever : rotate_at_;
  }

  void rotate() {
    for (ProcessStream& stream : streams_) stream.end_part();
    const Nanos time = now();
    output_.rotate(time);
    schedule_rotation(time);
  }

  void schedule_rotation(Nanos from) {
    if (options_.rotation.interval) rotate_at_ = from + *options_.rotation.interval;
  }

  // Returns whether someone is connecting.
  bool wait_for_news(const ProcessWatch& program) {
    std::vector<pollfd> watches = {{program.fd(), POLLIN, 0},
                                   {can_accept_ ? listener_.get() : -1, POLLIN, 0},
                                   {target_.request_fd(), POLLIN, 0}};
    for (const Caller& caller : callers_) watches.push_back({caller.socket.get(), POLLIN, 0});
    // Without a pidfd, or with no descriptor left, nothing wakes us.
    Nanos interval = program.fd() < 0 || !can_accept_ ? kPollInterval : kLongestInterval;
    size_t socket = watches.size();
    for (ProcessStream& stream : streams_) {
      watches.push_back({stream.socket_fd(), POLLIN, 0});
      watches.push_back({stream.watch().fd(), POLLIN, 0});
      interval = std::min(interval, stream.prepare_to_sleep());
      if (stream.take_news_of_child()) unrecorded_.expect_child();
    }
    const Nanos time = now();
    const Nanos due =
        std::min({time + std::min(interval, unrecorded_.interval()), start_at_, stop_at_, next_rotation(),
                  snapshots_.next_due(windows_.is_sampling()), windows_.next_due(), output_.next_flush()});
    const timespec timeout = to_timespec(std::max(due, time) - time);
    ppoll(watches.data(), watches.size(), &timeout, nullptr);
    for (ProcessStream& stream : streams_)
      stream.wake(watches[std::exchange(socket, socket + 2)].revents != 0);
    return watches[1].revents != 0;
  }

  void accept_callers() {
    while (Descriptor socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
      callers_.push_back({std::move(socket), now() + kRequestTimeout});
    }
    can_accept_ = errno != EMFILE && errno != ENFILE;
  }

  void serve_callers() {
    callers_.remove_if([this](Caller& caller) {
      pollfd watch{caller.socket.get(), POLLIN, 0};
      if (poll(&watch, 1, 0) <= 0) return now() > caller.deadline;
      serve(std::move(caller.socket), caller.pid);
      return true;
    });
  }

  void serve(Descriptor socket, pid_t known_pid) {
    Descriptor memory;
    auto request = capture::receive_message<Request>(socket, &memory);
    const auto peer = peer_of(socket);
    if (!request || !peer || (known_pid != 0 && request->action != Request::Action::attach)) return;
    if (request->action == Request::Action::attach) {
      // As we see it, should it be in another namespace.
      request->process.pid = known_pid != 0 ? known_pid : peer->pid;
      if (request->token == session_.settings.token && target_.is_attached() == (known_pid != 0))
        attach(*request, std::move(socket), memory);
    } else if (peer->uid != geteuid() && peer->uid != 0) {
      capture::send_message(socket, capture::Reply{false, "that recording belongs to another user"});
    } else if (options_.output.empty()) {
      capture::send_message(
          socket, capture::Reply{false, "`jitscope top --live` has that process, and writes no file"});
    } else if (request->action == Request::Action::start ||
               (request->action == Request::Action::stop && can_have_more_windows())) {
      windows_.ask(request->action, std::move(socket));
    } else if (request->action == Request::Action::snapshot) {
      snapshots_.ask(static_cast<pid_t>(request->process.pid), std::move(socket));
    } else if (request->action == Request::Action::stop || request->action == Request::Action::finish) {
      stop_at_ = 0;
      stop_requests_.push_back(std::move(socket));
    }
  }

  void attach(const Request& request, Descriptor socket, const Descriptor& memory) {
    const format::Process& process = request.process;
    auto channel = capture::Channel::open(memory);
    // The kernel drops a descriptor that it has no number for, and delivers the rest of the message.
    if (!channel)
      return warn(
          fmt::format("process {} is not recorded: {}", process.pid, errno_text(memory ? errno : EMFILE)));
    if (tally_.processes == 0) {
      output_.publish();
      schedule_rotation(now());
    }
    const size_t replaced = streams_.remove_if([&](ProcessStream& stream) {
      const bool is_same = stream.pid() == static_cast<pid_t>(process.pid);
      if (is_same) stream.finish(format::Ending::replaced);
      return is_same;
    });
    ProcessStream& stream = streams_.emplace_back(++tally_.processes, process, std::move(socket),
                                                  std::move(channel), output_, tally_);
    // Only a process that we started has our own seccomp filters.
    if (!target_.is_attached()) stream.trust_own_filters();
    unrecorded_.note_recorded(stream.pid());
    // A process keeps its CPU clock when it calls exec, so that has the time of its earlier stream too.
    if (starts_at_once() && replaced == 0) stream.add_start_up(request);
    if (started_) stream.start_sampling(starts_at_once() ? nullptr : &order_);
    if (windows_.is_stopped()) stream.pause_sampling();
    stream.welcome(options_.min_call_duration);
  }

  void drain() {
    streams_.remove_if([&](ProcessStream& stream) {
      const bool is_program = stream.pid() == target_.pid();
      const bool has_ended = is_program ? target_.has_ended() : stream.watch().has_ended();
      if (has_ended || stream.has_hung_up()) unrecorded_.note_left(stream.pid(), stream.cpu_time());
      if (!has_ended) {
        stream.drain();
        return false;
      }
      stream.finish_ended(is_program ? target_.wait_status() : stream.watch().wait_status(),
                          target_.was_interrupted());
      return true;
    });
  }

  void finish() {
    accept_callers();
    serve_callers();
    for (ProcessStream& stream : streams_) stream.ask_to_stop();
    const Nanos deadline = now() + kStopTimeout;
    for (ProcessStream& stream : streams_) stream.await_stop(deadline);
    drain();
    for (ProcessStream& stream : streams_) stream.finish(format::Ending::running);
    warn_of_missing_data();
    // An empty recording takes the name too, or the next command would take an earlier one for this run.
    output_.close();
  }

  void warn_of_missing_data() {
    if (!target_.is_attached()) {
      for (const std::string& warning : unrecorded_.warnings(target_.cpu_time())) warn(warning);
    }
    // Readers work these out from the records.
    for (const std::string& warning : tally_.globs.warnings()) output_.tell_user(warning);
    if (tally_.processes == 0 && !target_.is_attached() && stop_at_ != 0 && now() >= stop_at_) {
      warn("nothing was recorded: --duration had passed before a runtime started; raise it, or add --delay");
    } else if (tally_.processes == 0) {
      warn("nothing was recorded: " + target_.why_nothing_joined());
    } else if (!started_ && target_.is_attached()) {
      if (options_.duration != 0) warn("there are no samples: the recording ended before sampling began");
    } else if (!started_) {
      warn(options_.paused
               ? "there are no samples: the recording was paused, and `jitscope start` was not run"
               : "there are no samples: the program ended before --delay had passed");
    } else if (options_.calls.enabled && tally_.calls == 0) {
      warn(options_.calls.globs.empty()
               ? "no calls were traced: the runtime does not report them, or no function of the program ran"
               : "no calls were traced: nothing that matches --calls ran, or the "
                 "runtime does not report calls");
    } else if (options_.allocations.enabled && tally_.allocations == 0) {
      warn(
          "no allocations were recorded: too few were made for this rate, or the runtime does not report "
          "them");
    }
    // Each of our agents either traces the heap or says itself why it cannot.
    if (tally_.processes > 0 && options_.trace.every != 0 && tally_.traces == 0 && tally_.agents == 0) {
      warn(
          "there are no exact lifetimes: the runtime does not trace its heap. --allocs gives lifetimes up to "
          "the collection that frees each object");
    }
    if (tally_.processes > 0 && options_.snapshots.at_exit && tally_.snapshots == 0) {
      warn(target_.is_attached()
               ? "there is no heap snapshot: the runtime made none before we detached"
               : "there is no heap snapshot: the runtime makes none, or the program did "
                 "not exit by itself while it was recorded; `jitscope snapshot PID` takes one at any time");
    }
  }

  const RecordOptions& options_;
  Target& target_;
  capture::SessionVariable session_ = make_session(target_.is_attached() ? target_.pid() : 0);
  Descriptor listener_;
  OutputThread output_;
  Tally tally_;

  std::list<Caller> callers_;  // Connected, but yet to say why.
  std::list<ProcessStream> streams_;
  SnapshotRequests snapshots_{streams_, options_.snapshots.interval};
  Windows windows_{streams_, output_, tally_, {[this] { start_window(); }, [this] { return end_window(); }}};
  UnrecordedProcesses unrecorded_;
  std::vector<Descriptor> stop_requests_;
  bool can_accept_ = true;

  capture::StartSampling order_;
  bool started_ = false;
  Nanos start_at_ = kNever;
  Nanos stop_at_ = kNever;
  std::optional<Nanos> time_left_ = options_.duration;  // Only the time in windows counts.
  Nanos rotate_at_ = kNever;  // The first file's interval starts when a process joins.
};

}  // namespace

RecordResult record(const RecordOptions& options, Target& target) {
  Recorder recorder(options, target);
  target.start(recorder.session_variable());
  raise_descriptor_limit();  // Only now, so that the target does not inherit it.
  return recorder.run();
}

}  // namespace jitscope::recorder
