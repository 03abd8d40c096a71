#pragma once

// The drain's end of call tracing: it runs the clock, and turns the call table and the timeline's events into
// records. Like the ring's reader, it distrusts the memory.

#include <span>
#include <unordered_map>
#include <vector>

#include "capture/calls/ticks.h"
#include "format/call_records.h"
#include "format/writer.h"

namespace jitscope::capture {

class CallDrain {
 public:
  CallDrain(std::span<char> table, format::Writer& writer, uint32_t stream);

  // These two may be called on any thread.
  void pause() { table_.clock.pause(read_ticks(cycle_counter_)); }
  void resume() { table_.clock.resume(read_ticks(cycle_counter_)); }

  // Lets a process that waits in jitscope_attach go on.
  void acknowledge() { table_.is_drained = 1; }

  // Bracket the events that one pass over the ring yields.
  void begin_events() { scale_.refresh(); }
  void receive(const format::RawCallEvent& event);
  void end_events();

  // Writes what the threads have added since the last time.
  void collect();

  uint64_t written() const { return written_; }
  uint64_t lost() const { return table_.lost; }

 private:
  struct Seen {
    uint64_t calls = 0;
    Ticks self = 0;
    Ticks total = 0;
  };

  struct Timeline {
    format::CallEvents pending;
    Nanos last_time = 0;
  };

  void collect_block(size_t index, Ticks time, format::Calls& record);

  CallTable& table_;
  size_t block_count_;
  format::Writer& writer_;
  uint32_t stream_;
  bool cycle_counter_;
  TickScale scale_;
  format::CallTracing tracing_;
  std::unordered_map<size_t, std::vector<Seen>> seen_;  // By block.
  std::unordered_map<uint32_t, Timeline> timelines_;    // By thread.
  uint64_t written_ = 0;
};

}  // namespace jitscope::capture
