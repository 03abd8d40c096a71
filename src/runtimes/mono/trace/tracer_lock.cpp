#include "mono/trace/tracer_lock.h"

#include <sched.h>

#include "common/guard.h"

namespace jitscope::mono {

TracerLock::TracerLock(const jitscope_trace_request& request) : tracer_(request) {
  pthread_key_create(&thread_key_, [](void* self) {
    static_cast<TracerLock*>(self)->run([](MonoHeap& tracer) { tracer.remove_mutator(); });
  });
}

Mutator* TracerLock::own_mutator() {
  if (Mutator::current() == nullptr) {
    run([&](MonoHeap& tracer) {
      tracer.add_mutator();
      pthread_setspecific(thread_key_, this);
    });
  }
  return is_on_ ? Mutator::current() : nullptr;
}

void TracerLock::lock(Turn turn) {
  constexpr int kMaxYields = 100;
  if (turn == Turn::last) {
    for (int left = kMaxYields; left > 0 && urgent_ > 0; --left) sched_yield();
    return mutex_.lock();
  }
  ++urgent_;
  mutex_.lock();
  --urgent_;
}

// Once the trace is off, a collection does not wait for the lock. It could then suspend this thread as it
// opens pages, and fault on one of them.
void TracerLock::stop(const char* reason) {
  tracer_.open_heap();
  is_on_ = false;
  runtimes::guard([&] { runtimes::end_heap_trace(reason); });
}

}  // namespace jitscope::mono
