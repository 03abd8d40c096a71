#pragma once

// The memory that one process shares with the recorder: a ring, and the counts that prove what was lost.

#include <array>
#include <atomic>
#include <memory>
#include <string_view>

#include "capture/ring.h"
#include "format/descriptor.h"
#include "format/records.h"

namespace jitscope::capture {

// Records are counted by kind.
enum class Kind : size_t { samples, code, gc, deopts, other };
constexpr std::array<std::string_view, 5> kKindNames = {"samples", "code", "gc", "deopts", "other"};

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
    default: return Kind::other;
  }
}

struct ChannelState {
  RingCursors cursors;
  std::array<std::atomic<uint64_t>, kKindNames.size()> produced;
  std::array<std::atomic<uint64_t>, kKindNames.size()> dropped;
  std::atomic<Nanos> cpu_time;   // Used by the program while sampling was on.
  std::atomic<uint32_t> exited;  // The process ran its exit handlers.
};

class Channel {
 public:
  // These return null with errno set on failure. `memory` can be sent to the recorder, then closed.
  static std::unique_ptr<Channel> create(size_t ring_size, Descriptor& memory);
  static std::unique_ptr<Channel> open(const Descriptor& memory);

  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  ChannelState& state() const { return *reinterpret_cast<ChannelState*>(mapping_.data()); }
  Ring& ring() { return ring_; }

 private:
  explicit Channel(std::span<char> mapping);

  std::span<char> mapping_;
  Ring ring_;
};

}  // namespace jitscope::capture
