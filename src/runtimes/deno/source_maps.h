#pragma once

// Deno cuts an inline source map off a module before V8 compiles it. This finds the map again: in Deno's
// cache of transpiled modules, or in the module's own file.

#include <optional>
#include <string>

#include "common/flat_string.h"

namespace jitscope::deno {

// What Deno calls DENO_DIR. Call it before the program can change its environment or its folder.
std::string find_cache_folder();

// Where Deno keeps the JavaScript that it has made from a module. `module` is a path or a URL.
std::string transpiled_file(const std::string& cache_folder, const std::string& module,
                            const char* port_separator);

// As Engine::removed_source_map. It takes a map only from a file that begins with exactly `source`.
std::optional<std::string> find_source_map(const std::string& cache_folder, const std::string& module,
                                           runtimes::FlatString source);

}  // namespace jitscope::deno
