#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace jitscope::symbols {

// Turns each %XX of a URL into its byte. Any other percent sign stays.
inline std::string percent_decode(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = text.data() + i + 1;
    const bool escaped = text[i] == '%' && i + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    result.push_back(escaped ? static_cast<char>(byte) : text[i]);
    if (escaped) i += 2;
  }
  return result;
}

}  // namespace jitscope::symbols
