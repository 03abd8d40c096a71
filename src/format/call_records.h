#pragma once

// The records of call tracing. They refer to functions by ids, which are valid within one stream.
// docs/format.md is the specification.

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

// Says that calls are traced in this stream. A later record replaces an earlier one.
struct CallTracing {
  CallClock clock = CallClock::system;
  bool timeline = false;
  CallRepairs repairs;
  Nanos cost = 0;            // Of tracing one call. Only the timeline's times include it.
  Nanos min_duration = 0;    // Shorter calls are left out of the timeline.
  bool counts_only = false;  // The edges have no callers and no times.
  JITSCOPE_FIELDS(clock, timeline, repairs, cost, min_duration, counts_only)
};

// A function that --calls selected but that cannot be traced. Without a name, it means the whole file.
struct NotTraced {
  Function function;
  std::string_view reason;
  JITSCOPE_FIELDS(function, reason)
};

// News of a --calls glob: it is in use, it has matched for the first time, or it has nearly matched the name
// of a function or a file.
struct CallGlob {
  static constexpr size_t kNearMisses = 3;  // How many a warning suggests.
  std::string_view glob;
  bool has_matched = false;
  std::string_view near;
  uint32_t distance = 0;
  JITSCOPE_FIELDS(glob, has_matched, near, distance)
};

struct CallFunction {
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

// A histogram of the calls that have ended. A call that is suspended counts once for each time that it runs.
struct FunctionDurations {
  uint32_t function = 0;
  Nanos longest = 0;
  std::vector<DurationCount> counts;
  JITSCOPE_FIELDS(function, longest, counts)
};

// What one thread did since its last such record.
struct Calls {
  Nanos time = 0;
  uint32_t tid = 0;
  std::vector<FunctionTime> functions;
  std::vector<CallEdge> edges;
  std::vector<FunctionDurations> durations;
  JITSCOPE_FIELDS(time, tid, functions, edges, durations)
};

// Ends the open calls at `depth` and deeper. Then a call of `function` starts, unless that is kNoFunction.
struct CallEvent {
  Nanos elapsed = 0;  // Since the event before it, or since the record's time.
  uint32_t depth = 0;
  uint32_t function = 0;
  JITSCOPE_FIELDS(elapsed, depth, function)
};

struct CallEvents {
  Nanos time = 0;
  uint32_t tid = 0;
  std::vector<CallEvent> events;
  JITSCOPE_FIELDS(time, tid, events)
};

}  // namespace jitscope::format
