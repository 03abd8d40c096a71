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
  Nanos cost = 0;          // Of tracing one call. It is in no time but those of the timeline.
  Nanos min_duration = 0;  // Of the calls on the timeline.
  JITSCOPE_FIELDS(clock, timeline, repairs, cost, min_duration)
};

// A function that was wanted or, if that has no name, a file.
struct NotTraced {
  static constexpr RecordType kType = RecordType::not_traced;
  Function function;
  std::string_view reason;
  JITSCOPE_FIELDS(function, reason)
};

// A glob of --calls is in use, has matched for the first time, or has come near to the name of a function or
// a file.
struct CallGlob {
  static constexpr RecordType kType = RecordType::call_glob;
  static constexpr size_t kNearMisses = 3;  // The most that are of use.
  std::string_view glob;
  bool has_matched = false;
  std::string_view near;
  uint32_t distance = 0;
  JITSCOPE_FIELDS(glob, has_matched, near, distance)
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

struct DurationCount {
  Nanos duration = 0;  // To within an eighth.
  uint64_t count = 0;
  JITSCOPE_FIELDS(duration, count)
};

// Of the calls that have ended. Each stretch between two suspensions counts by itself.
struct FunctionDurations {
  uint32_t function = 0;
  Nanos longest = 0;
  std::vector<DurationCount> counts;
  JITSCOPE_FIELDS(function, longest, counts)
};

// What one thread did since its last such record.
struct Calls {
  static constexpr RecordType kType = RecordType::calls;
  Nanos time = 0;
  uint32_t tid = 0;
  std::vector<FunctionTime> functions;
  std::vector<CallEdge> edges;
  std::vector<FunctionDurations> durations;
  JITSCOPE_FIELDS(time, tid, functions, edges, durations)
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
