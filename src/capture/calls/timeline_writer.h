#pragma once

#include "capture/calls/trace.h"

namespace jitscope::capture {

// Appends one thread's entries and exits to the timeline blocks of the call table. Zeroed memory is a valid
// initial state.
class TimelineWriter {
 public:
  // Returns false if the block is full. It uses no vector register.
  SIGNAL_SAFE bool try_append(Ticks ticks, uint32_t depth, uint32_t function) {
    if (next_ == end_) return false;
    next_->ticks = ticks;
    next_->depth = depth;
    next_->function = function;
    ++next_;
    state_->used.store(std::tuple_size_v<EventBlock> - (end_ - next_), std::memory_order_release);
    return true;
  }

  // Takes a new block and appends to it. It waits for a block as long as the wait policy allows, and
  // otherwise counts the event as lost.
  SIGNAL_SAFE void append(const Trace& trace, Ticks ticks, uint32_t depth, uint32_t function);

 private:
  enum class Search { found, all_full, all_in_use };

  Search take_block(const Trace& trace);
  bool wait_for_block(const Trace& trace);

  TimelineEvent* next_;
  TimelineEvent* end_;
  CallTable::BlockState* state_;
  bool gave_up_;        // On the last wait; there is none until a block is free again.
  uint32_t drop_next_;  // Events to drop without searching.
};

}  // namespace jitscope::capture
