#pragma once

// Handles what the transforms of Jest and Vitest do to the user's files.

#include <string>
#include <vector>

#include "javascript/plan.h"
#include "javascript/script_tracer.h"

namespace jitscope::javascript {

// By function of the plan: whether it is Istanbul's counter or Vite's getter of an export. They run far more
// often than the user's functions, and the source maps give them lines that are not theirs.
std::vector<bool> find_tool_functions(const Plan& plan, std::u16string_view source);

bool is_part_of_vitest(std::string_view url);

// Vitest 5 adds a source map to a transformed file only for a debugger. If `script` is the part of Vitest
// that decides so, this makes it always add one. `rewritten` is the script's new text, or empty if it has
// none.
void ask_for_source_maps(const Script& script, std::u16string& rewritten);

}  // namespace jitscope::javascript
