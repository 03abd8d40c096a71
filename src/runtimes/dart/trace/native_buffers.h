#pragma once

// Keeps system calls working on typed data. One fails if it writes to a page that the tracer has protected,
// so we open the pages of each buffer that native code gets.

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

// Call it before the VM starts.
bool watch_native_buffers(const VmSymbols& symbols);

// Whether the calling thread has acquired typed data through the VM's API, and not yet released it.
bool has_native_buffer();

}  // namespace jitscope::dart
