#pragma once

// Corrects from a script's text what V8 tells of the script and its functions.

#include <string>

#include "v8/code/code_name.h"
#include "v8/engine/heap.h"

namespace jitscope::v8 {

// V8 overlooks a source map's URL that has a space, or is in a block comment. `script` is empty on a version
// whose heap we cannot read, and then the file stands in for it.
std::string overlooked_source_map_url(const Script& script, const std::string& file);

// Gives the body of an async function that was compiled for an older target the name and place of that
// function.
void name_as_written(Script script, CodeName& name);

}  // namespace jitscope::v8
