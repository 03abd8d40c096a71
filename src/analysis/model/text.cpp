#include "analysis/model/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace jitscope::analysis {
namespace {

constexpr std::string_view kReplacement = "\xef\xbf\xbd";

struct Character {
  size_t size = 1;
  uint32_t point = 0;
  bool valid = false;
};

Character next_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {1, lead, true};
  const size_t size = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
  if (size == 0 || size > text.size()) return {};
  uint32_t point = lead & (0x7fU >> size);
  for (size_t i = 1; i < size; ++i) {
    if ((text[i] & 0xc0) != 0x80) return {};
    point = point << 6 | (text[i] & 0x3f);
  }
  constexpr std::array<uint32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};
  return {size, point, point >= kSmallest[size] && point <= 0x10ffff && point >> 11 != 0x1b};
}

// Line separators and direction overrides count too.
bool is_control(uint32_t point) {
  return point < 0x20 || (point >= 0x7f && point < 0xa0) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069);
}

std::string clean(std::string_view text, bool escape_controls) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const Character character = next_character(text);
    if (!character.valid) {
      result += kReplacement;
    } else if (escape_controls && is_control(character.point)) {
      result += character.point == '\n' ? "\\n" : fmt::format("\\u{:04x}", character.point);
    } else {
      result += text.substr(0, character.size);
    }
    text.remove_prefix(character.size);
  }
  return result;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  const bool is_ascii = std::all_of(text.begin(), text.end(), [](char byte) { return (byte & 0x80) == 0; });
  return is_ascii ? std::string(text) : clean(text, false);
}

std::string printable(std::string_view text) { return clean(text, true); }

}  // namespace jitscope::analysis
