#pragma once

// The reader's side of call tracing. It controls the call table's clock, and turns the table into records.
// Like the ring's reader, it stays safe if the program overwrites the shared memory.

#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "capture/transport/count_drain.h"
#include "capture/transport/slice_filter.h"
#include "capture/transport/ticks.h"
#include "format/call_records.h"
#include "format/record_sink.h"

namespace jitscope::capture {

class CallDrain {
 public:
  CallDrain(std::span<char> table, format::RecordSink& writer, uint32_t stream);

  // These two may be called on any thread, except under --counts-only.
  void pause() { table_.clock.pause(read_ticks(cycle_counter_)); }
  void resume();

  // Pauses, and writes the calls so far. Counters that keep running are ignored until resume().
  void end_window();

  // Lets a process that waits in jitscope_attach go on.
  void acknowledge() { table_.is_drained = 1; }

  // Leaves shorter calls out of the timeline.
  void set_min_duration(Nanos duration);

  // These write what the threads have added since the last time. The second returns whether there was any.
  void collect();
  bool collect_events();

  // Before the last collect(), for the calls that are still open.
  void finish_timeline();

  uint64_t written() const { return written_; }
  uint64_t lost() const { return table_.lost; }
  bool has_timeline() const { return tracing_.timeline; }
  uint64_t written_events() const { return written_events_; }
  uint64_t lost_events() const { return table_.lost_events; }

 private:
  struct Seen {
    uint64_t calls = 0;
    Ticks self = 0;
    Ticks total = 0;
    std::vector<uint32_t> counts;  // Of its Durations.
  };

  std::map<uint32_t, format::Calls> take_rows();
  std::map<uint32_t, format::Calls> take_counts();
  void collect_block(size_t index, Ticks time, format::Calls& record);
  void collect_durations(uint32_t function, const Durations& durations, Seen& seen,
                         format::Calls& record) const;
  std::unordered_map<uint32_t, Ticks> thread_times() const;
  void collect_event_block(size_t index);
  void add_event(const SliceFilter::Event& event);
  void write_events();

  CallTable& table_;
  size_t block_count_;
  format::RecordSink& writer_;
  uint32_t stream_;
  bool cycle_counter_;
  TickScale scale_;
  format::CallTracing tracing_;
  std::optional<CountDrain> counts_;
  bool has_counting_begun_ = false;
  std::unordered_map<size_t, std::vector<Seen>> seen_;  // By block.
  std::unordered_map<size_t, size_t> seen_events_;      // Likewise.
  format::CallEvents events_;                           // Of one thread, and not yet written.
  SliceFilter filter_;
  Nanos last_event_time_ = 0;
  uint64_t read_events_ = 0;
  uint64_t written_ = 0;
  uint64_t written_events_ = 0;
};

}  // namespace jitscope::capture
