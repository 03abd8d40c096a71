#pragma once

// The few changes to V8 that correct positions and samples need.

namespace jitscope::v8 {

// Applies them for good. Call it before an isolate of a known version runs a script. Only the first call does
// anything.
void prepare_engine();

// For an attach, which changes V8 only while allocations are sampled. These turn off and restore allocation
// folding and the like, for code that is compiled from now on. They need can_turn_off_quietly().
void pause_folding();
void resume_folding();
bool is_folding_paused();

// Call it when Maglev code is found. It warns if prepare_engine() was not called, and positions suffer from
// it.
void warn_of_unprepared_maglev();

}  // namespace jitscope::v8
