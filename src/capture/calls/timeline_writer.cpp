#include "capture/calls/timeline_writer.h"

#include "capture/session/active_emitter.h"
#include "capture/session/own_tid.h"
#include "capture/session/threads.h"

namespace jitscope::capture {

TimelineWriter::Search TimelineWriter::take_block(const Trace& trace) {
  CallTable& table = trace.table();
  const size_t first = CallTable::row_blocks_of(trace.block_count());
  const size_t count = trace.block_count() - first;
  // The drain frees blocks in the order in which they were taken, so the search starts after the last.
  const uint64_t start = table.event_blocks_taken;
  Search result = Search::all_in_use;
  for (size_t i = 0; i < count; ++i) {
    const size_t index = first + (start + i) % count;
    CallTable::BlockState& state = table.states[index];
    if (!state.try_take(own_tid())) {
      if (state.is_done(std::tuple_size_v<EventBlock>)) result = Search::all_full;
      continue;
    }
    state.sequence = ++table.event_blocks_taken;
    state_ = &state;
    next_ = table.events(index).data();
    end_ = next_ + std::tuple_size_v<EventBlock>;
    return Search::found;
  }
  return result;
}

bool TimelineWriter::wait_for_block(const Trace& trace) {
  for (const Nanos deadline = now() + kBriefWait;; nap(kMillisecond / 4)) {
    const Search search = take_block(trace);
    if (search != Search::all_full) return search == Search::found;
    const ActiveEmitter emitter;
    if (!emitter || &trace != Trace::current() || emitter->wait_policy() == WaitPolicy::none) return false;
    const bool is_endless = emitter->wait_policy() == WaitPolicy::endless && !is_helper_thread();
    if (!is_endless && (gave_up_ || now() > deadline)) return false;
  }
}

void TimelineWriter::append(const Trace& trace, Ticks ticks, uint32_t depth, uint32_t function) {
  if (drop_next_ == 0) {
    gave_up_ = !wait_for_block(trace);
    if (!gave_up_ && try_append(ticks, depth, function)) return;
    drop_next_ = std::tuple_size_v<EventBlock>;
  }
  --drop_next_;
  ++trace.table().lost_events;
}

}  // namespace jitscope::capture
