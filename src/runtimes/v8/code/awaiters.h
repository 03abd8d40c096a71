#pragma once

// Finds the async functions that wait for the running one, by the links that V8 keeps between a promise and
// its reactions. It needs no promise hooks, so the program runs as it would without it.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "v8/engine/layout.h"

namespace jitscope::v8 {

// Turns the search on if the recording wants it, and off if not. `code_of` finds a builtin by name, and
// `builtins_start` is the start of their block. `layout` may be null.
void look_for_awaiters(const Layout* layout, uint64_t builtins_start,
                       const std::function<std::span<const uint8_t>(std::string_view name)>& code_of);

// For the frame hook: `frame` is a builtin's, and has made a call at this offset in their block.
void add_awaiters(jitscope_frame& frame, uint64_t offset);

// Call when old objects may move or be freed, and again afterwards.
void forget_old_objects();

}  // namespace jitscope::v8
