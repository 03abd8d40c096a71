#pragma once

// Starts and stops call tracing, and updates the tracer when code is added, moved or removed.

#include <string_view>

#include "capture/code/code_events.h"
#include "capture/session/emitter.h"

namespace jitscope::capture {

// The emitter's channel must have a call table, and `memory` is the channel's file. A failure becomes a
// warning in the recording.
void start_tracing(CodeEvents& events, Emitter& emitter, std::string_view globs, const Descriptor& memory);

// Does nothing if no trace is running.
void stop_tracing(CodeEvents& events);

void stop_tracing_after_fork();

}  // namespace jitscope::capture
