#pragma once

// Moves one process's records from its channel into a recording, and counts those that were lost. The
// recorder has one Drain for each process, and a program that records itself has its own. Only one thread at
// a time may drain.

#include <array>
#include <optional>
#include <vector>

#include "capture/transport/call_drain.h"
#include "capture/transport/channel.h"
#include "capture/transport/stackless_time.h"
#include "format/record_sink.h"

namespace jitscope::capture {

class Drain {
 public:
  // Receives the program's records and writes them. It may add records of its own.
  class Sink {
   public:
    // Returns false if the record is malformed.
    virtual bool write(format::RecordType type, std::string_view payload) = 0;
    virtual void write(const format::Sample& sample) = 0;
    virtual void write(const format::Allocation& allocation) = 0;

   protected:
    ~Sink() = default;
  };

  Drain(Channel& channel, Sink& sink, format::RecordSink& writer, uint32_t stream);

  // Null unless calls are traced.
  CallDrain* calls() { return calls_ ? &*calls_ : nullptr; }

  uint64_t lost_calls() const { return calls_ ? calls_->lost() + calls_->lost_events() : 0; }

  // Adds a sample for CPU time that the process used before it had a channel, or after it closed that.
  void add_unsampled(StacklessTime kind, Nanos time, uint32_t tid, Nanos cpu);

  // Returns the CPU time that the program has used while sampling was on.
  Nanos cpu_time() const;

  void drain(Ring::Writers writers = Ring::Writers::alive);

  // The program has overwritten its ring, and nothing more is taken from it.
  bool is_corrupt() const { return corrupt_; }

  // Whether the last pass found so much that the next should come soon.
  bool is_busy() const { return is_busy_; }

  // Whether the last pass found the ring empty.
  bool is_idle() const { return is_idle_; }

  // Has the program call the recorder once a pass is worth it, or for the first record after an idle pass.
  void ask_to_be_called();

  // Writes what ends the stream in this file of a series.
  void end_part();

  // Writes the last records of the stream, and returns how many records were lost.
  uint64_t finish(format::Ending ending, uint32_t signal = 0, uint32_t status = 0);

 private:
  using Counts = std::array<uint64_t, kKindNames.size()>;

  void receive(std::string_view message);
  bool receive_sample(std::string_view payload);
  bool receive_allocation(std::string_view payload);
  bool apply_frames(std::vector<Address>& stack, size_t shared, std::string_view raw);

  void write_counters(const Counts& lost);
  Counts dropped() const;

  Channel& channel_;
  Sink& sink_;
  format::RecordSink& writer_;
  uint32_t stream_;
  std::optional<CallDrain> calls_;
  Nanos unsampled_cpu_ = 0;
  Nanos collect_at_ = 0;
  std::vector<Address> new_frames_;
  format::Sample sample_;
  std::vector<format::Allocation> allocations_;  // The last of each writer.
  Counts written_{};
  Counts reported_lost_{};
  bool is_busy_ = false;
  bool is_idle_ = false;
  bool corrupt_ = false;
};

}  // namespace jitscope::capture
