#include "capture/calls/event_cost.h"

#include <sys/mman.h>

#include <csignal>

#include "capture/calls/function_table.h"
#include "capture/calls/thread_calls.h"
#include "capture/calls/tracer.h"
#include "capture/transport/ticks.h"

namespace jitscope::capture {
namespace {

// The quickest batch counts, since any other was disturbed.
Ticks time_empty_calls(bool cycle_counter) {
  constexpr int kBatches = 16;
  constexpr int kCalls = 128;
  Ticks least = UINT64_MAX;
  for (int batch = 0; batch < kBatches; ++batch) {
    const Ticks start = read_ticks(cycle_counter);
    for (int call = 0; call < kCalls; ++call) {
      trace_enter(kProbeFunction);
      trace_leave(kProbeFunction);
    }
    least = std::min(least, read_ticks(cycle_counter) - start);
  }
  return least / (2 * kCalls);
}

}  // namespace

Ticks measure_event_cost(Trace& trace) {
  const size_t size = CallTable::size_for(trace.block_count());
  auto* table = static_cast<CallTable*>(map_private(size));
  if (table == nullptr) return 0;
  Ticks cost = 0;
  if (ThreadCalls* thread = ThreadCalls::create(trace, *table)) {
    thread->timeline = false;
    table->clock.resume(read_ticks(thread->cycle_counter));
    // The calls of a signal handler would go into the wrong table.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    ThreadCalls* own = std::exchange(ThreadCalls::own, thread);
    cost = time_empty_calls(thread->cycle_counter);
    ThreadCalls::own = own;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    munmap(thread, sizeof(ThreadCalls));
  }
  munmap(table, size);
  return cost;
}

}  // namespace jitscope::capture
