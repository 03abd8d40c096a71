#pragma once

// Reads source lines from the mdb or portable PDB file beside an assembly.
//
// Mono can read these itself, but only in its debug mode. That mode would change the program: stack traces
// would gain file names, and Mono would complain about a stale file on standard output.

#include <mono/metadata/appdomain.h>

#include "cil/symbol_file.h"

namespace jitscope::mono {

using cil::MethodLines;

// On a Mono that we do not know, methods get only their first line.
void enable_lines_for(const char* version);

// Without `info` there are no positions.
MethodLines lines_of(MonoImage* image, uint32_t token, MonoJitInfo* info);
bool has_symbols(MonoImage* image);
void forget_lines_of(MonoImage* image);
void forget_all_lines();

}  // namespace jitscope::mono
