#pragma once

// Finds the async functions that wait for a resumed one. It follows the listeners of each Future, and the
// variables that dart:async marks as awaiter links, as the VM does for its own stack traces.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <string_view>

namespace jitscope::dart {

// Turns the search on if the recording wants it, and off if not.
void look_for_awaiters(std::string_view version);

bool are_awaiters_wanted();

// These two are for the frame hook. The second takes the argument of a call of _SuspendState._resume.
bool is_async_code(const jitscope_frame& frame, uint64_t code);
void add_awaiters(jitscope_frame& frame, uint64_t state, bool is_precompiled);

}  // namespace jitscope::dart
