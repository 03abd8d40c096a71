#include "capture/session/control_thread.h"

#include <poll.h>

#include <condition_variable>
#include <memory>
#include <mutex>

#include "capture/allocations/heap_trace.h"
#include "capture/allocations/rate.h"
#include "capture/sampling/new_threads.h"
#include "capture/sampling/sampling_session.h"
#include "capture/session/recording.h"
#include "capture/session/threads.h"
#include "capture/transport/foreign_frame_rules.h"

namespace jitscope::capture {
namespace {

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

bool wait_until_readable(const Descriptor& socket, const timespec* timeout) {
  pollfd watch{socket.get(), POLLIN, 0};
  return ppoll(&watch, 1, timeout, nullptr) > 0;
}

std::optional<StartSampling> await_order(const Descriptor& socket, Emitter& emitter) {
  constexpr timespec kIdleInterval = to_timespec(kSecond);
  while (!wait_until_readable(socket, &kIdleInterval)) {
    if (has_program_ended()) return std::nullopt;
    emitter.repair();
  }
  return receive_message<StartSampling>(socket);
}

void serve(const Descriptor& socket, Emitter& emitter, std::optional<StartSampling> order,
           Gate::Opener starter) {
  if (order->hz == 0) {
    starter.reset();
    order = await_order(socket, emitter);
  }
  if (!order || order->hz == 0) return;

  pause_allocations(false);
  SamplingSession session(*order, emitter);
  NewThreads new_threads;
  while (emitter.is_open() && session.tick()) {
    starter.reset();
    new_threads.serve(session.interval(), [&](pid_t tid) { session.admit(tid); });
    for (const timespec no_wait{}; wait_until_readable(socket, &no_wait);) {
      if (!receive_frame_rules(socket)) return;
    }
    emitter.repair();
  }
}

}  // namespace

int start_control_thread(Descriptor socket, Emitter& emitter, const StartSampling& order) {
  Gate started;
  const int fd = socket.get();
  const int error = start_helper("jitscope", Descriptors::own, fd, [fd, &emitter, order, &started] {
    const Descriptor own_socket(fd);
    try {
      serve(own_socket, emitter, order, Gate::Opener(&started));
    } catch (const std::bad_alloc&) {
      emitter.warn("sampling stopped: out of memory");
    }
    end_heap_trace(WaitPolicy::brief);
    end_recording(emitter);
    emitter.state().request_snapshot();  // The thread that waits for one then ends.
  });
  if (error != 0) return error;
  socket.release();
  started.wait();
  return 0;
}

}  // namespace jitscope::capture
