#pragma once

// Lets a thread of ours call Mono, and lets any thread wait without holding up Mono's collector.

#include <functional>

namespace jitscope::mono {

// Runs `body` on a new thread that the collector knows, and waits for it. Mono must have started. Returns why
// that failed, or null. A collection waits until `body` returns or enters a SafeRegion.
const char* run_in_mono(const std::function<void()>& body);

// While this exists, a collection need not wait for the calling thread, which must not call Mono.
class SafeRegion {
 public:
  SafeRegion();
  SafeRegion(const SafeRegion&) = delete;
  SafeRegion& operator=(const SafeRegion&) = delete;
  ~SafeRegion();

 private:
  void* marker_ = nullptr;
  void* cookie_ = nullptr;
};

// For a lock whose holder may be waiting for a collection.
template <class Lock>
void lock_in_safe_region(Lock& lock) {
  if (lock.try_lock()) return;
  const SafeRegion region;
  lock.lock();
}

}  // namespace jitscope::mono
