#pragma once

// The records of call tracing. Functions go by numbers that hold within one stream.

#include "format/records.h"

namespace jitscope::format {

constexpr uint32_t kNoFunction = 0;       // The caller of a thread's outermost traced calls.
constexpr uint32_t kUnknownFunction = 1;  // Code that was not announced.

enum class CallClock : uint32_t { system = 0, cycle_counter = 1 };

// How well entries and exits paired up.
struct CallRepairs {
  uint64_t unwound = 0;    // Calls without an exit of their own, which a later event ended.
  uint64_t unmatched = 0;  // Exits without a call, which were ignored.
  uint64_t untimed = 0;    // Calls that were counted, but whose time stayed with their caller.
  JITSCOPE_FIELDS(unwound, unmatched, untimed)
  bool operator==(const CallRepairs&) const = default;
};

// Calls are traced in this stream. The last record stands.
struct CallTracing {
  static constexpr RecordType kType = RecordType::call_tracing;
  CallClock clock = CallClock::system;
  bool timeline = false;
  CallRepairs repairs;
  JITSCOPE_FIELDS(clock, timeline, repairs)
};

struct CallFunction {
  static constexpr RecordType kType = RecordType::call_function;
  uint32_t id = 0;
  Function function;
  JITSCOPE_FIELDS(id, function)
};

struct FunctionTime {
  uint32_t function = 0;
  Nanos total = 0;  // While it was on the stack.
  JITSCOPE_FIELDS(function, total)
};

struct CallEdge {
  uint32_t caller = 0;
  uint32_t callee = 0;
  uint64_t calls = 0;
  Nanos self = 0;
  Nanos total = 0;  // While such a call was on the stack.
  JITSCOPE_FIELDS(caller, callee, calls, self, total)
};

// What one thread did since its last such record.
struct Calls {
  static constexpr RecordType kType = RecordType::calls;
  Nanos time = 0;
  uint32_t tid = 0;
  std::vector<FunctionTime> functions;
  std::vector<CallEdge> edges;
  JITSCOPE_FIELDS(time, tid, functions, edges)
};

// Ends the open calls that `depth` or more others enclose. Then, unless it is kNoFunction, `function` starts.
struct CallEvent {
  Nanos elapsed = 0;  // Since the event before it, or since the record's time.
  uint32_t depth = 0;
  uint32_t function = 0;
  JITSCOPE_FIELDS(elapsed, depth, function)
};

struct CallEvents {
  static constexpr RecordType kType = RecordType::call_events;
  Nanos time = 0;
  uint32_t tid = 0;
  std::vector<CallEvent> events;
  JITSCOPE_FIELDS(time, tid, events)
};

}  // namespace jitscope::format
