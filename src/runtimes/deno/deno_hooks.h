#pragma once

// Follows Deno's isolates: the main one, and those of workers and tests. Deno stores its state in a slot of
// an isolate's first context before any script runs, and clears that slot when it is done with the isolate.
// A hook on that store therefore sees both ends.

namespace jitscope::deno {

// Call it after supply_engine(), before Deno has threads. Returns false if V8 cannot be patched.
bool hook_deno();

}  // namespace jitscope::deno
