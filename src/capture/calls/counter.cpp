// Compiled without vector registers, so that the entry stub need not save them.

#include "capture/calls/counter.h"

#include "arch/instructions.h"
#include "capture/calls/outside.h"
#include "capture/calls/thread_counts.h"

namespace jitscope::capture {
namespace {

template <auto kFind, class Key>
__attribute__((noinline)) void count_slowly(Key key) {
  outside([&] {
    if (ThreadCounts::Counter* counter = kFind(key)) add_single_writer(*counter, 1);
  });
}

}  // namespace

uint64_t count_entry(uint64_t function, uint64_t* /*slot*/) {
  ThreadCounts* thread = ThreadCounts::own;
  const ThreadCounts::Site* site = thread != nullptr ? &thread->site_of(function) : nullptr;
  if (site != nullptr && site->function == function &&
      site->generation == Trace::generation.load(std::memory_order_acquire)) [[likely]] {
    add_single_writer(*site->counter, 1);
  } else {
    count_slowly<ThreadCounts::counter_at>(function);
  }
  return 0;
}

void count_call(uint32_t id) {
  if (!is_function_traced(id)) return;
  const ThreadCounts* thread = ThreadCounts::own;
  CounterBlock* block = thread != nullptr ? thread->blocks[id / ThreadCounts::kBlockSize] : nullptr;
  if (block == nullptr) [[unlikely]]
    return count_slowly<ThreadCounts::counter_for>(id);
  add_single_writer((*block)[id % ThreadCounts::kBlockSize], 1);
}

}  // namespace jitscope::capture
