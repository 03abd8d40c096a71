#pragma once

// Follows the optimising compiler, to learn which source each machine instruction is for.
//
// The VM's own map has a position only where a stack trace may need one. The compiler starts from a call for
// every operator, with its position, but drops that when it turns the call into arithmetic. The map then also
// has the wrong inlined function. So we note which instruction each new one was made for. The hooks only
// read, so the code and the VM's map stay as they are.

#include <string>
#include <vector>

#include "dart/code/code_source_map.h"
#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

// Call it before the VM starts. Returns whether this build is as we expect, and could be patched.
bool follow_compiler(const VmSymbols& symbols);

struct NotedSource {
  CodeSourceMap map;
  std::vector<const void*> functions;  // The handles of those that are inlined.
};

// For the code observer, when it has a function's code. The map is empty unless the calling thread has just
// optimised that.
NotedSource take_noted_source();

}  // namespace jitscope::dart
