#include "analysis/model/text.h"

#include <fmt/core.h>
#include <utf8.h>

#include <cstdint>
#include <iterator>

namespace jitscope::analysis {
namespace {

// Line separators and direction overrides count too.
bool is_control(uint32_t point) {
  return point < 0x20 || (point >= 0x7f && point < 0xa0) || (point >= 0x2028 && point <= 0x202e) ||
         (point >= 0x2066 && point <= 0x2069);
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  const auto* invalid = utf8::find_invalid(text.begin(), text.end());
  std::string result(text.begin(), invalid);
  utf8::replace_invalid(invalid, text.end(), std::back_inserter(result));
  return result;
}

std::string utf16_to_utf8(std::u16string_view units) {
  std::string result;
  for (const auto* next = units.begin(); next != units.end();) {
    // utfcpp refuses a lone surrogate, which a program's strings may hold.
    const bool is_pair =
        next[0] >> 10 == 0xd800 >> 10 && next + 1 != units.end() && next[1] >> 10 == 0xdc00 >> 10;
    const auto* end = next + (is_pair ? 2 : 1);
    if (is_pair || next[0] >> 11 != 0xd800 >> 11) {
      utf8::utf16to8(next, end, std::back_inserter(result));
    } else {
      result += "\uFFFD";
    }
    next = end;
  }
  return result;
}

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string result;
  result.reserve(valid.size());
  for (auto next = valid.begin(); next != valid.end();) {
    const auto start = next;
    const uint32_t point = utf8::unchecked::next(next);
    if (is_control(point)) {
      result += point == '\n' ? "\\n" : fmt::format("\\u{:04x}", point);
    } else {
      result.append(start, next);
    }
  }
  return result;
}

}  // namespace jitscope::analysis
