#include "capture/session/control_thread.h"

#include <poll.h>
#include <sys/socket.h>

#include <condition_variable>
#include <memory>
#include <mutex>

#include "capture/allocations/heap_trace.h"
#include "capture/allocations/rate.h"
#include "capture/sampling/new_threads.h"
#include "capture/sampling/sampling_loop.h"
#include "capture/session/recording.h"
#include "capture/session/threads.h"
#include "capture/transport/foreign_frame_rules.h"

namespace jitscope::capture {
namespace {

constexpr Nanos kRepairInterval = 10 * kMillisecond;

// Holds the starting thread until the first samples can be taken. ThreadSanitizer, in a program that has it,
// understands a mutex, but would report the atomic operations of a std::promise as races.
class Gate {
 public:
  struct Open {
    void operator()(Gate* gate) const {
      const std::lock_guard lock(gate->mutex_);
      gate->is_open_ = true;
      gate->opened_.notify_one();
    }
  };

  // Opens the gate as it is reset or destroyed. The gate may be gone from then on.
  using Opener = std::unique_ptr<Gate, Open>;

  void wait() {
    std::unique_lock lock(mutex_);
    opened_.wait(lock, [this] { return is_open_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  bool is_open_ = false;
};

bool is_readable(const Descriptor& socket) {
  pollfd watch{socket.get(), POLLIN, 0};
  return poll(&watch, 1, 0) > 0;
}

// Follows the recorder's messages, wakes the recorder for the program, and starts sampling each new thread
// that the preload reports.
class RecorderController final : public SamplingController {
 public:
  RecorderController(const Descriptor& socket, Emitter& emitter, const StartSampling& order, Gate& started)
      : socket_(socket), emitter_(emitter), first_order_(order), starter_(&started) {}

  std::optional<StartSampling> await_order() override {
    const std::optional<StartSampling> order = first_order_.hz != 0 ? first_order_ : receive_order();
    if (!order || order->hz == 0) return std::nullopt;
    first_order_ = *order;
    pause_allocations(false);
    new_threads_.emplace();
    return order;
  }

  bool wait(SamplingSession& session) override {
    starter_.reset();
    if (!new_threads_) return false;
    Doorbell& bell = emitter_.state().control_bell;
    for (Nanos deadline = now() + session.interval(new_threads_->is_hooked());;) {
      const uint32_t seen = bell.count();
      pass_on_call();
      if (new_threads_->serve([&](pid_t tid) { session.admit(tid); }))
        deadline = std::min(deadline, session.note_change_of_threads());
      while (is_readable(socket_)) {
        if (!receive_frame_rules(socket_)) return false;
      }
      if (emitter_.state().is_pause_wanted != 0) return pause();
      const Nanos time = now();
      if (emitter_.needs_repair()) deadline = std::min(deadline, time + kRepairInterval);
      if (time >= deadline) return true;
      bell.wait(seen, deadline - time);
      if (bell.count() == seen && now() >= deadline) return true;
    }
  }

  // Call when the loop has ended. If that was for a pause, this waits for the next window and returns true.
  bool await_next_window() {
    if (!std::exchange(is_paused_, false)) return false;
    for (Doorbell& bell = emitter_.state().control_bell; emitter_.is_open(); emitter_.repair()) {
      const uint32_t seen = bell.count();
      pass_on_call();
      while (is_readable(socket_)) {
        if (!receive_frame_rules(socket_)) return false;
      }
      if (emitter_.state().is_pause_wanted == 0) return true;
      bell.wait(seen, kSecond);
      if (bell.count() == seen && has_program_ended()) return false;
    }
    return false;
  }

 private:
  bool pause() {
    pause_allocations(true);
    new_threads_.reset();
    is_paused_ = true;
    return false;
  }

  std::optional<StartSampling> receive_order() {
    starter_.reset();
    for (Doorbell& bell = emitter_.state().control_bell;;) {
      const uint32_t seen = bell.count();
      pass_on_call();
      if (is_readable(socket_)) return receive_message<StartSampling>(socket_);
      bell.wait(seen, kSecond);
      if (bell.count() == seen && has_program_ended()) return std::nullopt;
      emitter_.repair();
    }
  }

  void pass_on_call() {
    if (emitter_.state().is_recorder_wanted.exchange(0) != 0)
      send(socket_.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  const Descriptor& socket_;
  Emitter& emitter_;
  StartSampling first_order_;
  Gate::Opener starter_;
  std::optional<NewThreads> new_threads_;
  bool is_paused_ = false;
};

}  // namespace

int start_control_thread(Descriptor socket, Emitter& emitter, const StartSampling& order, void (*on_end)()) {
  Gate started;
  const int fd = socket.get();
  const int error = start_helper("jitscope", Descriptors::own, fd, [fd, &emitter, order, &started, on_end] {
    const Descriptor own_socket(fd);
    {
      RecorderController controller(own_socket, emitter, order, started);
      do {
        run_sampling_loop(controller, emitter);
      } while (controller.await_next_window());
    }
    end_heap_trace(WaitPolicy::brief);
    end_recording(emitter);
    emitter.state().snapshot_requests.ring();  // The thread that waits for one then ends.
    if (on_end != nullptr) on_end();
  });
  if (error != 0) return error;
  socket.release();
  started.wait();
  watch_end_of_own_thread();
  return 0;
}

}  // namespace jitscope::capture
