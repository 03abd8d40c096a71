#pragma once

// Mono lets other threads run a new method before it tells us that the method is done, and only then are its
// lines known. So a method is announced as soon as its bytes are in place, and again with its lines.

#include <mono/metadata/appdomain.h>

#include <cstdint>
#include <span>

namespace jitscope::mono {

void announce_compiled(MonoMethod* method, std::span<const uint8_t> code);

// For a method that is done. Returns false unless its lines were due.
bool announce_lines(MonoJitInfo* info);

// Call before a walk of the stack, which may hold a method whose compiling thread has not got that far.
void announce_due_lines();

void forget_due_lines();

}  // namespace jitscope::mono
