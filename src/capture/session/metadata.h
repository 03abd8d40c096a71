#pragma once

// Remembers what a host reports only once, but every later recording needs: thread names, symbol rules and
// binaries. Any thread may call these functions, which take a lock.

#include <string_view>

#include "capture/session/emitter.h"

namespace jitscope::capture {

// The name is forgotten when the calling thread ends.
void remember_thread_name(std::string_view name);
void remember_rule(const format::SymbolRule& rule);
void remember_binary(const format::Binary& binary);

void emit_metadata(Emitter& emitter);

// Call these before and after a fork.
void lock_metadata();
void unlock_metadata(bool is_child);

}  // namespace jitscope::capture
