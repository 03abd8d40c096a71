#include "capture/transport/ticks.h"

namespace jitscope::capture {

// The architecture gives all cores one counter of a constant rate, and Linux lets every process read it.
bool has_usable_cycle_counter() { return true; }

}  // namespace jitscope::capture
