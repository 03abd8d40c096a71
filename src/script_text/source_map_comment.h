#pragma once

// Finds the URL of a script's source map in its text.

#include <string_view>

namespace jitscope::script_text {

// Returns the URL in a `sourceMappingURL` comment that only other comments follow, or "". Unlike an engine,
// this accepts a block comment and a URL with spaces, because tools write both.
template <class Char>
std::basic_string_view<Char> source_map_url(std::basic_string_view<Char> source);

}  // namespace jitscope::script_text
