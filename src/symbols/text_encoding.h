#pragma once

// Converts the content of a text file to UTF-8.

#include <string>

namespace jitscope::symbols {

// A byte order mark selects UTF-8, UTF-16 or UTF-32, and is removed. Bytes without a mark are returned
// unchanged. Throws Error, which starts with `name`, if the text is not valid UTF-16 or UTF-32 as marked.
std::string decode_text(std::string bytes, const std::string& name);

}  // namespace jitscope::symbols
