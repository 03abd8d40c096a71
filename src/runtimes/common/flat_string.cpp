#include "common/flat_string.h"

#include <utf8/unchecked.h>

#include <array>
#include <iterator>

namespace jitscope::runtimes {
namespace {

constexpr uint32_t kLastCodePoint = 0x10ffff;

// How many units come before the first lone surrogate. utfcpp can only throw at one.
size_t well_formed_size(std::u16string_view units) {
  for (size_t i = 0; i < units.size(); ++i) {
    if (units[i] >> 11 != 0xd800 >> 11) continue;
    if (units[i] >= 0xdc00 || i + 1 == units.size() || units[i + 1] >> 10 != 0xdc00 >> 10) return i;
    ++i;
  }
  return units.size();
}

}  // namespace

std::string to_utf8(FlatString string) {
  std::string text;
  text.reserve(string.latin1.size() + string.utf16.size());
  const auto out = std::back_inserter(text);
  for (const char letter : string.latin1) utf8::unchecked::append(static_cast<uint8_t>(letter), out);
  for (std::u16string_view rest = string.utf16; !rest.empty();) {
    const size_t size = well_formed_size(rest);
    utf8::unchecked::utf16to8(rest.begin(), rest.begin() + size, out);
    if (size == rest.size()) break;
    utf8::unchecked::append(kReplacementCharacter, out);
    rest.remove_prefix(size + 1);
  }
  return text;
}

void append_code_point(std::u16string& units, uint32_t point) {
  std::array<char, 4> bytes{};
  char* end = utf8::unchecked::append(point <= kLastCodePoint ? point : kReplacementCharacter, bytes.data());
  utf8::unchecked::utf8to16(bytes.data(), end, std::back_inserter(units));
}

std::u16string to_utf16(std::string_view bytes) {
  std::u16string units;
  units.reserve(bytes.size());
  std::string repaired;
  if (!utf8::is_valid(bytes.begin(), bytes.end())) {
    utf8::unchecked::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(repaired));
    bytes = repaired;
  }
  utf8::unchecked::utf8to16(bytes.begin(), bytes.end(), std::back_inserter(units));
  return units;
}

}  // namespace jitscope::runtimes
