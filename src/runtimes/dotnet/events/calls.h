#pragma once

// Traces calls with the hooks that the compiler puts into methods for the main profiler.

#include "dotnet/clr/com.h"

namespace jitscope::dotnet {

// Call it from the callback that initializes the profiler.
void trace_calls();

bool is_traced(FunctionId function);

}  // namespace jitscope::dotnet

// Compiled code calls the two stubs in a convention of its own. Each architecture implements them in
// src/arch/<architecture>/dotnet/. They pass the id that we gave for the method to a handler.
extern "C" {
void jitscope_dotnet_enter_stub();
void jitscope_dotnet_leave_stub();
void jitscope_dotnet_on_enter(uint32_t id, uint64_t callers_sp);
void jitscope_dotnet_on_leave(uint32_t id);
}
