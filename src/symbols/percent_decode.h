#pragma once

// Decodes the escapes in a URL.

#include <string>
#include <string_view>

namespace jitscope::symbols {

// Turns each %XX into its byte. Any other percent sign stays, and so does a plus sign.
std::string percent_decode(std::string_view text);

}  // namespace jitscope::symbols
