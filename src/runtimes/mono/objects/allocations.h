#pragma once

namespace jitscope::mono {

// If allocations are wanted, has Mono report each, and samples them. Call it before Mono starts.
void sample_allocations();

}  // namespace jitscope::mono
