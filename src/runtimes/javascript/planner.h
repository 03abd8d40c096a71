#pragma once

#include <string_view>

#include "javascript/plan.h"

namespace jitscope::javascript {

// Finds where a script needs call hooks. It reads ES2026 in one pass, and needs no engine. A script may
// `return` at its top level, as CommonJS does.
//
// A script with a syntax error either fails here or still has the error when the plan is applied. A script
// also fails if it nests deeper than the calling thread's stack allows.
Plan plan_script(std::u16string_view source, bool is_module);

}  // namespace jitscope::javascript
