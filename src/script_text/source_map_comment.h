#pragma once

#include <string_view>

namespace jitscope::script_text {

// The URL in a `sourceMappingURL` comment that only other comments follow, or "". Unlike an engine, this
// takes a block comment and a URL with spaces, both of which tools write.
template <class Char>
std::basic_string_view<Char> source_map_url(std::basic_string_view<Char> source);

}  // namespace jitscope::script_text
