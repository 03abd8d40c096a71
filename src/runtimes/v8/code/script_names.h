#pragma once

// Uses a script's text to correct what V8 reports about the script and its functions.

#include <string>

#include "v8/code/code_name.h"
#include "v8/engine/heap.h"

namespace jitscope::v8 {

// Finds a source map's URL that V8 overlooks: one with a space, or in a block comment. If we cannot read this
// version's heap, `script` is empty and the file is read instead.
std::string overlooked_source_map_url(const Script& script, const std::string& file);

// Gives the body of an async function that was compiled for an older target the name and place of that
// function.
void name_as_written(Script script, CodeName& name);

}  // namespace jitscope::v8
