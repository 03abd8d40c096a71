#pragma once

// Reaches the isolate groups of a JIT VM that is already running, through the VM's private functions. The
// layouts are those of the tested versions.

#include <functional>

#include "dart/engine/vm.h"
#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

// Returns false if this build is not as we know it. It needs read_functions_with() to have succeeded, and the
// other functions need this one to have passed.
bool find_isolate_groups(const VmSymbols& symbols);

// Leaves out the SDK's own groups. None is destroyed meanwhile.
void for_each_group(const std::function<void(IsolateGroup*)>& visit);

// Stops the group's isolates, and makes the VM tell its code observers of each piece of code in the heap. The
// calling thread must not be the VM's.
void notify_of_existing_code(IsolateGroup* group);

}  // namespace jitscope::dart
