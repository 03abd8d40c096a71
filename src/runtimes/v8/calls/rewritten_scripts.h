#pragma once

// Remembers which scripts of the calling thread's isolate have call hooks. They are keyed by name, because
// V8's call sites identify a script by nothing else.

#include <optional>
#include <string_view>

#include "javascript/column_shifts.h"

namespace jitscope::v8 {

bool has_rewritten_scripts();

// Null if the script's columns are those of its file. Valid until the next script is compiled.
const javascript::ColumnShifts* shifts_of(std::string_view url);

// Call before V8 compiles the script, since it announces code meanwhile.
void note_script(std::string_view url, std::optional<javascript::ColumnShifts> shifts);

void forget_rewritten_scripts();

}  // namespace jitscope::v8
