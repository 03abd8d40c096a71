#pragma once

// What a host says once, and every later recording needs: the names of its threads and its symbol rules.

#include <string_view>

#include "capture/emitter.h"

namespace jitscope::capture {

// It is forgotten when the calling thread ends.
void remember_thread_name(std::string_view name);
void remember_rule(const format::SymbolRule& rule);

void emit_preamble(Emitter& emitter);

// Bracket a fork.
void lock_preamble();
void unlock_preamble(bool is_child);

}  // namespace jitscope::capture
