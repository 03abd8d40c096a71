#pragma once

// Runs a function on the thread of each isolate of a Node that is already running.
//
// Node's platform has a table of all isolates. Each is asked in two ways, and the first to arrive counts. An
// interrupt reaches a thread that runs JavaScript or waits in Atomics.wait. A task wakes an idle event loop.
// A thread that is blocked in native code answers when that returns. At most one interrupt and one task are
// ever queued for an isolate.

#include <chrono>
#include <cstdint>

namespace jitscope::v8 {

// How far an isolate has come with the current round.
enum class Progress : uint8_t { silent, started, named, done };

// Returns false if Node's platform is not as we know it. Call it before the other functions.
bool find_isolates();

// Patches V8 and Node, so that no isolate is destroyed while it is being asked. Call it once.
bool guard_isolates();

// Ends the previous round, and returns the number of the new one. Every isolate starts as silent.
uint64_t begin_round(Progress (*visit)());

// Visits each isolate again and again, with pauses between the visits, until all are done or the round ends.
void drive_round(uint64_t round);

// Asks each isolate for one visit.
void ask_isolates();

// Waits until all isolates have come as far as `goal`, and returns the least progress of any.
Progress wait_for_isolates(Progress goal, std::chrono::steady_clock::time_point deadline);

}  // namespace jitscope::v8
