#pragma once

namespace jitscope::mono {

// Samples allocations on Mono, if they are wanted. Mono reports every allocation, and we choose among them.
// Call it before Mono starts.
void sample_allocations();

}  // namespace jitscope::mono
