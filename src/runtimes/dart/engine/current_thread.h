#pragma once

#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct Thread;

// Finds the VM's thread-local variable. Returns false if this build is not as we expect.
bool find_current_thread(const VmSymbols& symbols);

// The VM's object for the calling thread. It needs the above to have succeeded.
Thread* current_thread();

}  // namespace jitscope::dart
