#pragma once

// The lock that lets one thread at a time use the heap tracer. Its holder takes none of Mono's locks, so it
// may be taken under any of them. A collection holds it from before the world stops until after the world has
// restarted.

#include <pthread.h>

#include <cerrno>
#include <mutex>

#include "mono/trace/mono_heap.h"

namespace jitscope::mono {

// The mutex is unfair, so an allocating thread can take it many times in a row. A thread with any other event
// may hold a lock that the rest are waiting for, so it goes first.
enum class Turn { first, last };

class TracerLock {
 public:
  explicit TracerLock(const jitscope_trace_request& request);

  bool is_on() const { return is_on_; }

  // Runs `body` with the tracer, under the lock, while the trace is on. It may throw MonoHeap::Stop.
  template <class Body>
  void run(Body body, Turn turn = Turn::first) {
    if (!is_on_) return;
    const int saved_errno = errno;
    lock(turn);
    const std::lock_guard guard(mutex_, std::adopt_lock);
    try {
      if (is_on_) body(tracer_);
    } catch (const MonoHeap::Stop& cause) {
      stop(cause.reason);
    } catch (const std::bad_alloc&) {
      stop("out of memory");
    }
    errno = saved_errno;
  }

  // The same, but other threads can read this thread's roots while it waits for the lock.
  template <class Body>
  void run_at(const uint64_t* registers, Body body, Turn turn = Turn::first) {
    Mutator* own = own_mutator();
    if (own == nullptr) return;
    own->rest_at(registers);
    const auto rested = [&](MonoHeap& tracer) {
      own->note_progress();
      body(tracer);
      own->note_progress();
      own->rest_at(nullptr);
    };
    run(rested, turn);
  }

  // Null once the trace is off.
  Mutator* own_mutator();

  // Inside `run`, this keeps the lock until `release`.
  void keep() { mutex_.lock(); }
  void release() { mutex_.unlock(); }

  // In the child of a fork, where another thread may have had the lock.
  void abandon() { is_on_ = false; }

 private:
  void lock(Turn turn);
  void stop(const char* reason);

  MonoHeap tracer_;
  std::recursive_mutex mutex_;
  std::atomic<uint32_t> urgent_ = 0;  // Threads that wait to go first.
  std::atomic<bool> is_on_ = true;
  pthread_key_t thread_key_ = 0;
};

}  // namespace jitscope::mono
