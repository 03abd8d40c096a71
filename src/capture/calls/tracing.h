#pragma once

// Starts and stops call tracing, and keeps it in step with the code.

#include <string_view>

#include "capture/code/code_events.h"
#include "capture/session/emitter.h"

namespace jitscope::capture {

// The emitter's channel has a call table, and `memory` is its file. What goes wrong becomes a warning.
void start_tracing(CodeEvents& events, Emitter& emitter, std::string_view globs, const Descriptor& memory);

// Does nothing if no trace is running.
void stop_tracing(CodeEvents& events);

void stop_tracing_after_fork();

}  // namespace jitscope::capture
