#pragma once

// Builds the names of functions from a script's text.

#include <string>
#include <string_view>

#include "javascript/token.h"

namespace jitscope::javascript {

inline std::u16string_view slice(std::u16string_view source, Range range) {
  return source.substr(range.start, range.end - range.start);
}

// Resolves the escapes in a name, or in the text between a string's quotes.
std::u16string unescaped(std::u16string_view text);

// Converts to valid UTF-8, with a space for each line break or other white space.
std::string printable(std::u16string_view text);

// `range` has only names and literals, which dots and brackets may join. Gives "a.b.c", without `prototype`
// and `exports`, and with each literal as JavaScript's String() has it.
std::string path_in(std::u16string_view source, bool is_module, Range range);

}  // namespace jitscope::javascript
