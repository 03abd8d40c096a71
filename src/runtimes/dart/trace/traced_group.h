#pragma once

// Lets the threads of an isolate group share its GroupHeap, and ends the trace when that fails.

#include <atomic>
#include <mutex>
#include <optional>

#include "dart/trace/group_heap.h"

namespace jitscope::dart {

class TracedGroup {
 public:
  static void begin_trace(const jitscope_trace_request& request);
  static bool is_tracing();

  // A reason becomes a warning. Each group drops its GroupHeap at its next call of `use`.
  static void end_trace(const char* reason);

  // These return null for a group that is not traced. The first adds the calling thread's group if it is the
  // program's, so it must be called before the group's first young object is made.
  static TracedGroup* add_current();
  static TracedGroup* find(IsolateGroup* group);

  static void remove(IsolateGroup* group);

  // Runs `body` with the heap, unless the trace has ended. It must not wait for a safepoint or collect.
  template <class Body>
  void use(Body body) {
    const std::lock_guard lock(mutex_);
    try {
      if (is_tracing()) body(heap_ ? *heap_ : heap_.emplace(request_, remembered));
    } catch (const runtimes::HeapTracer::Stop& stop) {
      end_trace(stop.reason);
    } catch (const std::bad_alloc&) {
      end_trace("out of memory");
    }
    if (!is_tracing()) heap_.reset();
  }

  // Counts an allocation, and tells whether changes are to be found at it.
  bool is_comparison_due() { return allocations_++ % request_.every == 0; }
  static bool is_verified() { return request_.verify != 0; }

  // Between these two, a thread is at a safepoint although it has the address of an object.
  void pin() { ++pins_; }
  void unpin() {
    if (--pins_ == 0) pins_.notify_all();
  }
  void wait_until_unpinned() {
    while (const uint32_t count = pins_) pins_.wait(count);
  }

  RememberedSet remembered;

 private:
  static inline jitscope_trace_request request_;

  std::mutex mutex_;
  std::optional<GroupHeap> heap_;
  std::atomic<uint64_t> allocations_ = 0;
  std::atomic<uint32_t> pins_ = 0;
};

}  // namespace jitscope::dart
