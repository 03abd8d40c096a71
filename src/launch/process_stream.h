#pragma once

#include <array>
#include <memory>
#include <optional>

#include "capture/channel.h"
#include "capture/protocol.h"
#include "launch/process_watch.h"
#include "symbols/annotator.h"

namespace jitscope::launch {

// What the user is told when the recording ends.
struct Tally {
  uint32_t processes = 0;
  uint64_t samples = 0;
  Nanos sampled_time = 0;
  uint64_t lost = 0;
  bool complete = true;
  std::vector<std::string> warnings;  // Each once.

  // Returns false for a repeat.
  bool add_warning(std::string_view message);
};

struct Sinks {
  format::Writer& writer;
  symbols::Annotator& annotator;
  Tally& tally;
};

// The recorder's end of one attached process: it moves the process's records into the file.
class ProcessStream {
 public:
  ProcessStream(uint32_t id, const format::Process& process, Descriptor socket,
                std::unique_ptr<capture::Channel> channel, const Sinks& sinks);

  pid_t pid() const { return pid_; }
  const ProcessWatch& watch() const { return watch_; }

  void start_sampling(const capture::StartSampling& order);
  void drain() { drain(capture::Ring::Writers::alive); }

  // Asks the agent to stop, and waits until it has or the deadline has passed.
  void ask_to_stop();
  void await_stop(Nanos deadline);

  // These write the last records of the stream.
  void finish_ended(std::optional<int> wait_status, bool was_interrupted);
  void finish(format::Ending ending, uint32_t signal = 0);

 private:
  using Counts = std::array<uint64_t, capture::kKindNames.size()>;

  void drain(capture::Ring::Writers writers);
  void receive(std::string_view message);
  bool receive_sample(std::string_view payload);
  void write_counters(const Counts& lost);
  Counts dropped() const;

  uint32_t id_;
  pid_t pid_;
  Descriptor socket_;
  ProcessWatch watch_;
  std::unique_ptr<capture::Channel> channel_;
  Sinks sinks_;
  format::Sample sample_;
  Counts written_{};
  Counts reported_lost_{};
  bool corrupt_ = false;
};

}  // namespace jitscope::launch
