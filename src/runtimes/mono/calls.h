#pragma once

namespace jitscope::mono {

// If calls are wanted, has Mono compile hooks into the methods that the filter selects. Call it before Mono
// starts.
void trace_calls();

}  // namespace jitscope::mono
