#pragma once

// Follows a promise to the async functions that wait for it, for `record --async`. The adapter says what its
// engine's objects are. Only the first two functions are not safe in a signal handler.

#include <jitscope/jitscope.h>

#include <array>
#include <cstdint>
#include <string>

namespace jitscope::runtimes {

// If awaiters are wanted, says why this process has none.
void refuse_awaiters(const std::string& reason);

// Call before follow_awaiters, once in each recording.
void prepare_awaiters();

// The address of the frame "[more awaiters]".
uint64_t more_awaiters();

// Where a listener of a promise leads. Each field may be 0.
struct Continuation {
  uint64_t awaiter = 0;  // An address in the code of the async function that the listener resumes.
  uint64_t promise = 0;  // That settles as a result.
};

// Adds the awaiters of `promise` to the frame. If a promise has several listeners, the oldest that leads to
// an async function counts, since that is the one that asked for the work.
//
// `heap` has newest_listener(promise), older_listener(listener) and continuation_of(listener). The first two
// return 0 if there is none.
template <class Heap>
void follow_awaiters(jitscope_frame& frame, Heap& heap, uint64_t promise) {
  constexpr size_t kMaxListeners = 100;  // A chain can be endless, and this bounds the time of a sample.
  std::array<uint64_t, kMaxListeners> untried;
  size_t count = 0;
  for (size_t seen = 0;;) {
    for (uint64_t listener = promise != 0 ? heap.newest_listener(promise) : 0; listener != 0;
         listener = heap.older_listener(listener)) {
      if (seen++ == kMaxListeners) return frame.add_awaiter(&frame, more_awaiters());
      untried[count++] = listener;
    }
    if (count == 0) return;
    const Continuation next = heap.continuation_of(untried[--count]);
    promise = next.promise;
    if (next.awaiter == 0) continue;
    frame.add_awaiter(&frame, next.awaiter);
    count = 0;
  }
}

}  // namespace jitscope::runtimes
