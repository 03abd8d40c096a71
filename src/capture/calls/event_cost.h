#pragma once

#include "capture/calls/trace.h"

namespace jitscope::capture {

// Measures the tracer's overhead for one entry or exit, in ticks. Returns 0 if it cannot. It makes empty
// calls on the calling thread for about a tenth of a millisecond, and counts them in a private table.
Ticks measure_event_cost(Trace& trace);

}  // namespace jitscope::capture
