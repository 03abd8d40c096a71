#include "capture/control_thread.h"

#include <poll.h>

#include "capture/allocations/heap_trace.h"
#include "capture/allocations/rate.h"
#include "capture/recording.h"
#include "capture/sampling_session.h"
#include "capture/threads.h"

namespace jitscope::capture {
namespace {

bool wait_until_readable(const Descriptor& socket, const timespec* timeout) {
  pollfd watch{socket.get(), POLLIN, 0};
  return ppoll(&watch, 1, timeout, nullptr) > 0;
}

void serve(const Descriptor& socket, Emitter& emitter) {
  constexpr timespec kIdleInterval = to_timespec(kSecond);
  while (!wait_until_readable(socket, &kIdleInterval)) {
    if (has_program_ended()) return;
    emitter.repair();
  }
  const auto order = receive_message<StartSampling>(socket);
  if (!order || order->hz == 0) return;

  pause_allocations(false);
  SamplingSession session(*order, emitter);
  const timespec interval = to_timespec(session.interval());
  while (emitter.is_open() && session.tick() && !wait_until_readable(socket, &interval)) emitter.repair();
}

}  // namespace

int start_control_thread(Descriptor socket, Emitter& emitter) {
  const int error = start_helper("jitscope", Descriptors::own, socket.get(), [fd = socket.get(), &emitter] {
    const Descriptor own_socket(fd);
    try {
      serve(own_socket, emitter);
    } catch (const std::bad_alloc&) {
      emitter.warn("sampling stopped: out of memory");
    }
    end_heap_trace(Patience::brief);
    end_recording(emitter);
    emitter.state().request_snapshot();  // The thread that waits for one then ends.
  });
  if (error == 0) socket.release();
  return error;
}

}  // namespace jitscope::capture
