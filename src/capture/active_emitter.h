#pragma once

#include <atomic>

#include "capture/emitter.h"
#include "codemap/grace_period.h"

namespace jitscope::capture {

// The emitter of the process's recording, if there is one. It is not freed while this exists.
class ActiveEmitter {
 public:
  // A hint for the fast path.
  SIGNAL_SAFE static bool exists() { return current.load(std::memory_order_relaxed) != nullptr; }

  SIGNAL_SAFE ActiveEmitter() : guard_(grace), emitter_(current.load()) {}

  explicit operator bool() const { return emitter_ != nullptr && emitter_->is_open(); }
  Emitter& operator*() const { return *emitter_; }
  Emitter* operator->() const { return emitter_; }

  static bool is(const Emitter& emitter) { return current == &emitter; }
  static void set(Emitter* emitter) { current = emitter; }

  // After set(nullptr): waits until no thread can be using the old one, which must be leaked if this fails.
  static bool await_users() { return await_readers(grace); }

  static void forget_after_fork() {
    current = nullptr;
    grace.forget_readers();
  }

 private:
  static constinit inline std::atomic<Emitter*> current = nullptr;
  static constinit inline GracePeriod grace;

  GracePeriod::Reader guard_;
  Emitter* emitter_;
};

}  // namespace jitscope::capture
