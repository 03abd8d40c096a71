#pragma once

#include <string_view>

#include "javascript/plan.h"

namespace jitscope::javascript {

// Reads ES2026 in one pass, and needs no engine. A script may `return` at its top level, as CommonJS does.
//
// A script with a syntax error either fails here or still has the error when the plan is applied. One that
// nests deeper than the calling thread's stack allows fails too.
Plan plan_script(std::u16string_view source, bool is_module);

}  // namespace jitscope::javascript
