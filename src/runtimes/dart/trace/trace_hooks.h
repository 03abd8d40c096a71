#pragma once

// Patches the VM so that it tells the heap tracer of every birth and collection.

#include <string_view>
#include <vector>

namespace jitscope::dart {

// Call it before the VM starts. If exact lifetimes are wanted, it adds to the VM's flags and returns true, or
// warns why it cannot.
bool prepare_heap_trace(std::string_view version, std::vector<const char*>& flags);

// Call it once the VM has started, before the program's first isolate does.
void begin_heap_trace();

// Call it from native code of an isolate, as the program ends. It does nothing without a trace.
void finish_heap_trace();

}  // namespace jitscope::dart
