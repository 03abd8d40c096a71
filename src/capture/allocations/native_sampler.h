#pragma once

// Samples the blocks that malloc hands out, and reports their frees. The wrappers in runtimes/malloc/ count
// the bytes, and call into this for each sample.

#include <cstdint>

#include "capture/session/emitter.h"

namespace jitscope::capture {

// Call once, as the process joins the recorder. `interval` is the mean number of bytes between samples. It
// does nothing if that is 0, and warns of an allocator that the wrappers cannot see.
void start_native_sampling(Emitter& emitter, uint64_t interval, bool paused);

// Frees are reported during a pause too.
void pause_native_sampling(bool paused);

}  // namespace jitscope::capture
