#pragma once

// Reads from a script's text what its engine does not report: the URL of its source map, and the functions
// that a compiler has rewritten.

#include <cstdint>
#include <optional>
#include <string>

#include "common/flat_string.h"

namespace jitscope::runtimes {

// The URL in the script's `sourceMappingURL` comment, or "".
std::string source_map_url_in(FlatString source);
std::string source_map_url_in_utf8(std::string_view source);

// As jitscope_source_map, but `file` may be relative to this process's folder.
void announce_source_map(std::string_view file, std::string url);

struct WrittenFunction {
  size_t start = 0;
  std::string name;
};

// If a compiler made the function at `start` from the body of an async function, that function.
std::optional<WrittenFunction> written_function_at(FlatString source, int64_t start);

}  // namespace jitscope::runtimes
