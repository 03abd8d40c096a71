#include "capture/calls/thread_calls.h"

#include <pthread.h>
#include <sys/mman.h>

#include "capture/calls/function_table.h"
#include "capture/calls/thunks.h"
#include "capture/session/own_tid.h"
#include "capture/unwind/frame_search.h"

namespace jitscope::capture {
namespace {

pthread_key_t exit_key;
constinit std::atomic<bool> has_exit_key = false;

// A signal handler that jumps out of this must not leave one site's key with another's thunk.
void store(ThreadCalls::Site site, ThreadCalls::Site& place) {
  const uint32_t generation = std::exchange(site.key.generation, 0);
  place.key.generation = 0;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  place = site;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  place.key.generation = generation;
}

}  // namespace

void ThreadCalls::at_thread_exit(void (*function)(void*)) {
  if (!has_exit_key) has_exit_key = pthread_key_create(&exit_key, function) == 0;
}

ThreadCalls* ThreadCalls::create(Trace& trace, CallTable& table) {
  auto* thread = static_cast<ThreadCalls*>(map_private(sizeof(ThreadCalls)));
  if (thread == nullptr) return nullptr;
  thread->trace = &trace;
  thread->table = &table;
  thread->cycle_counter = trace.table().uses_cycle_counter != 0;
  thread->timeline = trace.table().has_timeline != 0;
  thread->quick_trace = thread->cycle_counter && !thread->timeline ? static_cast<void*>(&trace) : thread;
  thread->thread_row = &thread->root_row;
  thread->top = thread->frames.data();
  *thread->top = {.slot = UINT64_MAX, .row = &thread->root_row};
  return thread;
}

void ThreadCalls::join_current_trace() {
  leave_trace();
  Trace* trace = Trace::acquire();
  if (trace == nullptr) return;
  ThreadCalls* thread = create(*trace, trace->table());
  if (thread == nullptr) return trace->release();
  // glibc allocates here only for keys past its first 32.
  if (has_exit_key) pthread_setspecific(exit_key, thread);
  own = thread;
}

void ThreadCalls::leave_trace() {
  ThreadCalls* thread = std::exchange(own, nullptr);
  if (thread == nullptr) return;
  if (thread->has_block && thread->trace == Trace::current()) thread->trace->release_own_blocks();
  thread->trace->release();
  munmap(thread, sizeof(ThreadCalls));
}

bool ThreadCalls::take_block() {
  const size_t count = CallTable::row_blocks_of(trace->block_count());
  for (size_t i = 0; i < count; ++i) {
    const size_t index = (block + i) % count;
    if (!table->states[index].try_take(own_tid())) continue;
    block = index;
    block_end = std::tuple_size_v<CallBlock>;
    if (!std::exchange(has_block, true)) thread_row = add_row(CallRow::kThread, format::kNoFunction);
    return true;
  }
  return false;
}

CallRow* ThreadCalls::add_row(uint32_t caller, uint32_t callee) {
  const size_t more = caller == CallRow::kAnyCaller ? kRowsOfDurations : 0;
  const bool has_room = has_block && table->states[block].used + more < block_end;
  if (!has_room && !take_block()) return nullptr;

  std::atomic<uint32_t>& count = table->states[block].used;
  block_end -= more;
  if (more != 0) new (&table->block(block)[block_end]) Durations;
  auto* row = new (&table->block(block)[count])
      CallRow{.caller = caller, .callee = callee, .extra = more != 0 ? block_end - count : 0};
  ++count;
  return row;
}

CallRow* ThreadCalls::row_for(uint32_t caller, uint32_t callee) {
  CallRow*& head = rows[(caller * 0x9e3779b1 + callee) % rows.size()];
  for (CallRow* row = head; row != nullptr; row = row->next) {
    if (row->caller == caller && row->callee == callee) return row;
  }
  CallRow* function = caller != CallRow::kAnyCaller ? row_for(CallRow::kAnyCaller, callee) : nullptr;
  if (function == nullptr && caller != CallRow::kAnyCaller) return nullptr;
  CallRow* row = add_row(caller, callee);
  if (row == nullptr) return nullptr;
  row->function = function;
  row->next = head;
  return head = row;
}

const ThreadCalls::Site* ThreadCalls::resolve(const SiteKey& key) {
  const bool is_plain = key.return_address == 0;
  const uint32_t id = is_plain ? static_cast<uint32_t>(key.function) : function_at(key.function);
  Site site{key};
  if (is_function_traced(id)) {
    site.row = row_for(key.caller, id);
    if (site.row == nullptr) {
      ++table->lost;
      return nullptr;
    }
    if (!is_plain)
      site.thunk = is_thunk(key.return_address) ? key.return_address : thunk_for(key.return_address);
  }
  const size_t index = site_index(key);
  if (sites[index].key.generation == key.generation) store(sites[index], sites[index ^ 1]);
  store(site, sites[index]);
  return &sites[index];
}

ThreadCalls::Frame* ThreadCalls::innermost_live_frame(uint64_t sp, Search search) {
  const AddressRange mapped = stack.mapped_from(sp);
  ProcessMemory memory(mapped);
  Frame* live = top;
  for (Frame* frame = top; frame != frames.data(); --frame) {
    if (frame->thunk == 0) {
      if (frame->slot == UINT64_MAX) break;
      continue;  // It lives or dies with the frame that it is inside.
    }
    const bool is_readable = frame->slot >= mapped.start && frame->slot < mapped.end;
    if (is_readable && !may_return_to(frame->thunk, frame->slot, sp, memory)) {
      live = frame - 1;
    } else if (search == Search::quick) {
      break;
    }
  }
  return live;
}

}  // namespace jitscope::capture
