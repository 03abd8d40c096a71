#pragma once

#include "capture/calls/trace.h"

namespace jitscope::capture {

// The ticks that one entry or exit takes, or 0 if that cannot be measured. It makes empty calls on the
// calling thread, in a table of its own, for about a tenth of a millisecond.
Ticks measure_event_cost(Trace& trace);

}  // namespace jitscope::capture
