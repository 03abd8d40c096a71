#pragma once

// Base64 as in RFC 4648.

#include <optional>
#include <string>
#include <string_view>

namespace jitscope::symbols {

std::string base64_encode(std::string_view bytes);

// Takes the standard and the URL-safe alphabet, with or without padding. Returns nothing for other text.
std::optional<std::string> base64_decode(std::string_view text);

}  // namespace jitscope::symbols
