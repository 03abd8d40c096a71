#include "capture/control_thread.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>

#include <csignal>

#include "capture/sampling_session.h"

namespace jitscope::capture {
namespace {

// Lives on the starting thread's stack until `taken` is posted.
struct Handover {
  Emitter& emitter;
  int socket;
  sem_t taken{};
  bool has_own_table = false;
};

// Keeps only `fd`. Fails before Linux 5.9.
bool take_own_descriptor_table(unsigned fd) {
  if (close_range(fd + 1, ~0U, CLOSE_RANGE_UNSHARE) != 0) return false;
  if (fd > 0) close_range(0, fd - 1, 0);
  return true;
}

bool wait_until_readable(const Descriptor& socket, const timespec* timeout) {
  pollfd watch{socket.get(), POLLIN, 0};
  return ppoll(&watch, 1, timeout, nullptr) > 0;
}

void serve(const Descriptor& socket, Emitter& emitter) {
  constexpr timespec kIdleInterval = to_timespec(kSecond);
  while (!wait_until_readable(socket, &kIdleInterval)) {
    if (is_last_thread()) return;
    emitter.repair();
  }
  const auto order = receive_message<StartSampling>(socket);
  if (!order || order->hz == 0) return;

  SamplingSession session(*order, emitter);
  const timespec interval = to_timespec(session.interval());
  while (emitter.is_open() && session.tick() && !wait_until_readable(socket, &interval)) emitter.repair();
}

void* run(void* argument) {
  auto& handover = *static_cast<Handover*>(argument);
  Emitter& emitter = handover.emitter;
  const Descriptor socket(handover.socket);
  handover.has_own_table = take_own_descriptor_table(socket.get());
  sem_post(&handover.taken);
  prctl(PR_SET_NAME, "jitscope");
  try {
    serve(socket, emitter);
  } catch (const std::bad_alloc&) {
    emitter.warn("sampling stopped: out of memory");
  }
  emitter.close();
  return nullptr;
}

}  // namespace

int start_control_thread(const Invitation& invitation, const Request& request, const Descriptor& memory,
                         Emitter& emitter) {
  Descriptor socket = connect_to(invitation.socket_name);
  if (!socket || !send_message(socket, request, &memory)) return errno;

  Handover handover{emitter, socket.get()};
  sem_init(&handover.taken, 0, 0);
  // The program's signals must go to the program's threads.
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, &handover);
  pthread_attr_destroy(&attributes);
  if (error != 0) return error;

  while (sem_wait(&handover.taken) != 0) {
  }
  if (!handover.has_own_table) socket.release();
  return 0;
}

}  // namespace jitscope::capture
