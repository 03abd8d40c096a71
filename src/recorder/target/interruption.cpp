#include "recorder/target/interruption.h"

#include <sys/eventfd.h>

#include <atomic>

#include "base/signal_safe.h"

namespace jitscope::recorder {
namespace {

std::atomic<int> interruption_event = -1;

SIGNAL_SAFE void on_interruption(int /*signal*/) {
  const int saved_errno = errno;
  eventfd_write(interruption_event, 1);
  errno = saved_errno;
}

}  // namespace

Interruption::Interruption() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  interruption_event = event_.get();
  struct sigaction action {};
  action.sa_handler = on_interruption;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &earlier_[i]);
    // nohup asks that SIGHUP be ignored.
    if (kSignals[i] != SIGHUP || earlier_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &action, nullptr);
  }
}

Interruption::~Interruption() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &earlier_[i], nullptr);
  interruption_event = -1;
}

bool Interruption::take() const {
  eventfd_t count = 0;
  return eventfd_read(event_.get(), &count) == 0;
}

}  // namespace jitscope::recorder
