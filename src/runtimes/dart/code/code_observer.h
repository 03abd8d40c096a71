#pragma once

// Turns the reports of the VM's code observer into code events.

#include <jitscope/jitscope.h>

#include <string_view>

#include "dart/engine/vm.h"

namespace jitscope::dart {

// An observer that announces all code of the JIT VM, and then calls `next`, which may be null.
CodeObserver* chain_code_observer(CodeObserver* next);

// What that observer does. After an attach, a patch calls it instead.
void observe_code(const char* name, uintptr_t start, uintptr_t size);

// Starts a new recording. The code that the calling thread observes during `list` is older than that.
void observe_existing_code(void (*list)());

// The VM tells only the name of the function that it has deoptimized.
void report_deopt(std::string_view function, std::string_view reason);

}  // namespace jitscope::dart
