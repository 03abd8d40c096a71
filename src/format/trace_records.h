#pragma once

// The records of a heap trace, which logs every allocation and every change of a reference for exact
// lifetimes. docs/format.md is the specification.

#include <array>

#include "format/records.h"

namespace jitscope::format {

enum class TraceKind : uint8_t {
  born = 0,              // object, size, id
  store = 1,             // object, slot, old value, new value
  root = 2,              // old value, new value
  held = 3,              // object
  revived = 4,           // object, 1 if only regained
  ephemeron = 5,         // table, slot, key, value
  weak_cleared = 6,      // table, slot
  collection_begin = 7,  //
  moved = 8,             // from, to
  freed = 9,             // object
  collection_end = 10,   //
  marked = 11,           // object
  mark_end = 12,         //
  end = 13,              //
  adopted = 14,          // object
};

struct TraceEvent {
  static constexpr size_t kOperands = 4;

  TraceKind kind = TraceKind::end;
  std::array<uint64_t, kOperands> operands{};
};

struct TraceBegin {
  uint64_t error_bound = 0;
  JITSCOPE_FIELDS(error_bound)
};

struct TraceEvents {
  uint64_t position = 0;  // How many events came before these.
  std::string_view events;
  JITSCOPE_FIELDS(position, events)
};

// Writes or reads the events of one record. A non-zero operand is stored as its difference from the last
// non-zero value of that operand in the same kind of event.
class TraceCodec {
 public:
  static constexpr size_t kMaxEventSize = 1 + TraceEvent::kOperands * kMaxVarintSize;

  template <class Sink>
  void write(Sink& sink, const TraceEvent& event) {
    auto head = static_cast<unsigned>(event.kind);
    auto& last = last_[head];
    for (size_t i = 0; i < TraceEvent::kOperands; ++i) head |= event.operands[i] != 0 ? kKinds << i : 0;
    sink.push_back(static_cast<char>(head));
    for (size_t i = 0; i < TraceEvent::kOperands; ++i) {
      if (event.operands[i] == 0) continue;
      encode(sink, zigzag(event.operands[i] - last[i]));
      last[i] = event.operands[i];
    }
  }

  TraceEvent read(Decoder& decoder) {
    const unsigned head = decoder.byte();
    TraceEvent event{static_cast<TraceKind>(head % kKinds)};
    auto& last = last_[head % kKinds];
    for (size_t i = 0; i < TraceEvent::kOperands; ++i) {
      if ((head & kKinds << i) != 0) event.operands[i] = last[i] += unzigzag(decoder.integer());
    }
    return event;
  }

 private:
  static constexpr unsigned kKinds = 16;

  std::array<std::array<uint64_t, TraceEvent::kOperands>, kKinds> last_{};
};

}  // namespace jitscope::format
