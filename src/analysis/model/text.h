#pragma once

// Makes text from the profiled program safe to output. Such text can hold any bytes.

#include <string>
#include <string_view>

namespace jitscope::analysis {

// Replaces what is not UTF-8, lone surrogates included, with U+FFFD.
std::string valid_utf8(std::string_view text);

// A lone surrogate becomes U+FFFD.
std::string utf16_to_utf8(std::u16string_view units);

// Like valid_utf8, and also spells out control characters, so that the text is one line and cannot drive a
// terminal.
std::string printable(std::string_view text);

}  // namespace jitscope::analysis
