#include "capture/calls/thread_counts.h"

#include <pthread.h>
#include <sys/mman.h>

#include "capture/session/own_tid.h"

namespace jitscope::capture {
namespace {

constexpr size_t kBlocksInPiece = 256;

pthread_key_t counts_key;
constinit std::atomic<bool> has_counts_key = false;

void end_own_counts(void* /*value*/) {
  ThreadCounts* thread = std::exchange(ThreadCounts::own, nullptr);
  if (thread == nullptr) return;
  if (const Trace* trace = ThreadCounts::trace.get()) trace->release_own_blocks();
  munmap(thread, sizeof(ThreadCounts));
}

SIGNAL_SAFE ThreadCounts* own_counts() {
  if (ThreadCounts::own != nullptr) return ThreadCounts::own;
  auto* thread = static_cast<ThreadCounts*>(map_private(sizeof(ThreadCounts)));
  // glibc allocates here only for keys past its first 32.
  if (thread != nullptr && has_counts_key) pthread_setspecific(counts_key, thread);
  return ThreadCounts::own = thread;
}

// Takes `count` blocks in a row, for the ids from range `first` on. Returns null if there are none.
SIGNAL_SAFE CounterBlock* take_blocks(const Trace& trace, size_t first, size_t count) {
  CallTable& calls = trace.table();
  // Pieces are optional, so they get only the first half. Single blocks come from the end.
  const size_t places = trace.block_count() / (count == 1 ? 1 : 2 * count);
  for (size_t place = 0; place < places; ++place) {
    const size_t start = count == 1 ? places - 1 - place : place * count;
    size_t taken = 0;
    while (taken < count && calls.states[start + taken].try_take(own_tid())) ++taken;
    for (size_t i = 0; i < taken; ++i) {
      if (taken < count) calls.states[start + i].free();
      if (taken == count) calls.states[start + i].sequence = first + i + 1;
    }
    if (taken == count) return &calls.counters(start);
  }
  return nullptr;
}

}  // namespace

void ThreadCounts::begin() {
  if (!has_counts_key) has_counts_key = pthread_key_create(&counts_key, end_own_counts) == 0;
  trace.set(Trace::acquire());
}

void ThreadCounts::end() { trace.set(nullptr); }

ThreadCounts::Counter* ThreadCounts::counter_for(uint32_t id) {
  const Trace* current = trace.get();
  if (current == nullptr) return nullptr;
  if (ThreadCounts* thread = own_counts()) {
    if (!is_function_traced(id)) return &thread->ignored;
    CounterBlock*& block = thread->blocks[id / kBlockSize];
    if (block == nullptr) block = take_blocks(*current, id / kBlockSize, 1);
    if (block != nullptr) return &(*block)[id % kBlockSize];
  }
  ++current->table().lost;
  return nullptr;
}

ThreadCounts::Counter* ThreadCounts::counter_at(uint64_t function) {
  const uint32_t generation = Trace::generation.load(std::memory_order_acquire);
  Counter* counter = counter_for(function_at(function));
  if (counter == nullptr) return nullptr;
  // A signal handler must not find one function's key with another's counter.
  Site& site = own->site_of(function);
  site.generation = 0;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  site.function = function;
  site.counter = counter;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  site.generation = generation;
  return counter;
}

std::span<ThreadCounts::Counter> ThreadCounts::in_one_piece() {
  const Trace* current = trace.get();
  ThreadCounts* thread = current != nullptr ? own_counts() : nullptr;
  if (thread == nullptr) return {};
  if (thread->piece == nullptr)
    thread->piece = reinterpret_cast<Counter*>(take_blocks(*current, 0, kBlocksInPiece));
  return {thread->piece, thread->piece != nullptr ? kBlocksInPiece * kBlockSize : 0};
}

}  // namespace jitscope::capture
