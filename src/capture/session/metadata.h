#pragma once

// What a host says once, and every later recording needs: its threads' names, symbol rules and binaries.

#include <string_view>

#include "capture/session/emitter.h"

namespace jitscope::capture {

// It is forgotten when the calling thread ends.
void remember_thread_name(std::string_view name);
void remember_rule(const format::SymbolRule& rule);
void remember_binary(const format::Binary& binary);

void emit_metadata(Emitter& emitter);

// Bracket a fork.
void lock_metadata();
void unlock_metadata(bool is_child);

}  // namespace jitscope::capture
