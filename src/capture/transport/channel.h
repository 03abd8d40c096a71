#pragma once

// The memory that one process shares with the recorder. It holds the ring, the counters of produced and
// dropped records, and the call table if calls are traced.

#include <array>
#include <atomic>
#include <memory>
#include <string_view>

#include "base/descriptor.h"
#include "capture/transport/doorbell.h"
#include "capture/transport/ring.h"
#include "format/records.h"

namespace jitscope::capture {

// Records are counted by kind.
enum class Kind : size_t {
  samples,
  code,
  gc,
  deopts,
  other,
  markers,
  allocations,
  objects,
  snapshots,
  heap_trace
};
constexpr std::array<std::string_view, 10> kKindNames = {"samples",   "code",      "gc",          "deopts",
                                                         "other",     "markers",   "allocations", "objects",
                                                         "snapshots", "heap_trace"};

constexpr Kind kind_of(format::RecordType type) {
  using format::RecordType;
  switch (type) {
    case RecordType::raw_sample: return Kind::samples;
    case RecordType::code_added:
    case RecordType::code_moved:
    case RecordType::code_removed: return Kind::code;
    case RecordType::gc_begin:
    case RecordType::gc_end: return Kind::gc;
    case RecordType::deopt: return Kind::deopts;
    case RecordType::marker: return Kind::markers;
    case RecordType::raw_allocation: return Kind::allocations;
    case RecordType::object_typed:
    case RecordType::object_events:
    case RecordType::marking_started:
    case RecordType::heap_collected: return Kind::objects;
    case RecordType::snapshot_begin:
    case RecordType::snapshot_data:
    case RecordType::snapshot_end: return Kind::snapshots;
    case RecordType::trace_begin:
    case RecordType::trace_events: return Kind::heap_trace;
    default: return Kind::other;
  }
}

struct ChannelState {
  static constexpr size_t kMaxKinds = 16;

  RingCursors cursors;
  std::array<std::atomic<uint64_t>, kMaxKinds> produced;
  std::array<std::atomic<uint64_t>, kMaxKinds> dropped;
  std::atomic<Nanos> cpu_time;  // Used by the program while sampling was on.
  // How far the process's CPU clock is ahead of `cpu_time`. It is 0 while sampling is off.
  std::atomic<Nanos> uncounted_cpu;
  std::atomic<uint32_t> exited;  // The process ran its exit handlers.
  // The thread that called exit, and the process's CPU clock then. These are set before `exited`.
  std::atomic<uint32_t> exiting_thread;
  std::atomic<Nanos> cpu_at_exit;
  std::atomic<uint64_t> ring_size;
  std::atomic<uint32_t> takes_snapshots;  // The host has set a snapshot hook.
  Doorbell snapshot_requests;
  std::atomic<uint32_t> snapshot_requests_served;
  std::atomic<uint32_t> tried_filters;  // How many seccomp filters are known to allow OwnScheduling.

  std::atomic<uint32_t> is_attached;   // The process was running before its recorder.
  std::atomic<uint32_t> is_preparing;  // Its agent is still reporting the existing code.

  std::atomic<uint32_t> children;  // How often the process has been about to start another.

  // The control thread sleeps on this. The recorder rings it after each message, and after it hangs up.
  alignas(64) Doorbell control_bell;
  // The recorder sleeps until the ring is filled up to this position. It is 0 while the recorder is awake.
  std::atomic<uint64_t> drain_at;
  std::atomic<uint32_t> is_recorder_wanted;
  std::atomic<uint32_t> is_pause_wanted;  // The recorder sets it between two windows, and rings the bell.

  // Brings `cpu_time` up to a reading of the process's CPU clock. The sampler does so only now and then.
  void update_cpu_time(Nanos reading);

  // Wakes the recorder if it sleeps. The control thread passes the call on, since only it has the socket.
  SIGNAL_SAFE void call_recorder();
};

class Channel {
 public:
  // These return null with errno set on failure. `memory` can be sent to the recorder, then closed.
  static std::unique_ptr<Channel> create(size_t ring_size, Descriptor& memory, bool with_calls = false);
  static std::unique_ptr<Channel> open(const Descriptor& memory);

  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  ChannelState& state() const { return *reinterpret_cast<ChannelState*>(mapping_.data()); }
  Ring& ring() { return ring_; }

  // Empty unless calls are traced.
  std::span<char> call_table() const;

  // Maps the call table again. The caller owns that mapping, which can outlive the channel. Empty on failure.
  std::span<char> map_call_table(const Descriptor& memory) const;

 private:
  Channel(std::span<char> mapping, size_t ring_size);
  static std::unique_ptr<Channel> map(const Descriptor& memory, size_t size, size_t ring_size);

  std::span<char> mapping_;
  Ring ring_;
};

}  // namespace jitscope::capture
