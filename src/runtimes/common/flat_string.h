#pragma once

// Converts between UTF-8 and the encodings of engines' strings. Malformed text becomes U+FFFD, so the only
// exception is std::bad_alloc.

#include <cstdint>
#include <string>
#include <string_view>

namespace jitscope::runtimes {

constexpr char16_t kReplacementCharacter = 0xfffd;

// The characters of a JavaScript string that is in one piece; one of the two is empty.
struct FlatString {
  std::string_view latin1;
  std::u16string_view utf16;
};

std::string to_utf8(FlatString string);

// A surrogate is appended as it is, since two escapes in a script can spell one pair.
void append_code_point(std::u16string& units, uint32_t point);

std::u16string to_utf16(std::string_view bytes);

}  // namespace jitscope::runtimes
