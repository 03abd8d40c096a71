#pragma once

namespace jitscope::mono {

// Traces calls on Mono, if they are wanted: Mono compiles hooks into the methods that the filter selects.
// Call it before Mono starts.
void trace_calls();

}  // namespace jitscope::mono
