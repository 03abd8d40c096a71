#pragma once

// A recording that the program makes of itself. It runs the same Drain as `jitscope record`, on a thread in
// the program. It does not compress or symbolise, so that libjitscope depends on no other library.

#include "capture/output/output.h"
#include "capture/output/sampling_thread.h"
#include "capture/transport/drain.h"
#include "capture/transport/resident_size.h"
#include "format/writer.h"

namespace jitscope::capture {

class OwnRecording final : public Output, private Drain::Sink {
 public:
  struct Options {
    size_t ring_size = kDefaultRingSize;
    WaitPolicy wait_policy = WaitPolicy::endless;
    StartSampling sampling;  // With `hz` 0 for none.
    CallOptions calls;
    bool paused = false;
    format::Process process;
  };

  // Throws std::system_error.
  OwnRecording(std::unique_ptr<Stream> stream, Options options);

  // Returns false if the recording has ended. Throws std::system_error.
  bool set_paused(bool paused);

 private:
  void connect() override;
  void write_until_stopped() override;
  void release() noexcept override;
  uint64_t lost() const override;

  bool write(format::RecordType type, std::string_view payload) override;
  void write(const format::Sample& sample) override;
  void write(const format::Allocation& allocation) override;

  void disconnect();

  Options options_;
  Descriptor memory_;
  std::unique_ptr<Emitter> emitter_;  // It is reset with both mutexes held.
  std::string unwritten_;
  std::optional<format::Writer> writer_;
  std::optional<Drain> drain_;
  ResidentSizeWatch resident_size_{getpid()};
  uint64_t final_lost_ = 0;
  bool warned_of_source_maps_ = false;

  std::mutex control_mutex_;  // Orders starting, pausing and ending.
  std::optional<SamplingThread> sampling_;
  bool is_in_use_ = false;  // A thread was stuck inside the emitter when the recording ended.
};

}  // namespace jitscope::capture
