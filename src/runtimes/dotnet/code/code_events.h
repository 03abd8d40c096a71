#pragma once

// Announces the code of methods, with their tiers, lines and frame rules.

#include <string>

#include "dotnet/clr/event_pipe.h"

namespace jitscope::dotnet {

// Returns the method's name if the event says that it is about to run for the first time, or else "".
std::string on_code_event(Event event);

// After an attach, on a thread that the runtime does not know.
void announce_existing_code();

// At a detach.
void forget_code();

}  // namespace jitscope::dotnet
