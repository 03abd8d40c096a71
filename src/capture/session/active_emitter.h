#pragma once

#include <atomic>

#include "capture/session/emitter.h"
#include "capture/session/wiped_on_fork.h"
#include "codemap/grace_period.h"

namespace jitscope::capture {

// Gives access to the emitter of the current recording, if there is one. The emitter is not freed while an
// ActiveEmitter exists. Safe in a signal handler.
class ActiveEmitter {
 public:
  // A hint for the fast path.
  SIGNAL_SAFE static bool exists() { return current.get(std::memory_order_relaxed) != nullptr; }

  SIGNAL_SAFE ActiveEmitter() : guard_(grace), emitter_(current.get()) {}

  explicit operator bool() const { return emitter_ != nullptr && emitter_->is_open(); }
  Emitter& operator*() const { return *emitter_; }
  Emitter* operator->() const { return emitter_; }

  static bool is(const Emitter& emitter) { return current.get() == &emitter; }
  static void set(Emitter* emitter) { current.set(emitter); }

  // Call it after set(nullptr). It waits until no thread can be using the old emitter. If it returns false,
  // the caller must leak that emitter.
  static bool await_users() { return await_readers(grace); }

  static void forget_after_fork() {
    current.set(nullptr);
    grace.forget_readers();
  }

 private:
  static constinit inline WipedOnFork<Emitter> current;
  static constinit inline GracePeriod grace;

  GracePeriod::Reader guard_;
  Emitter* emitter_;
};

}  // namespace jitscope::capture
