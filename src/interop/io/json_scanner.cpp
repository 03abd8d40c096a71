#include "interop/io/json_scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "analysis/model/text.h"

namespace jitscope::interop {
namespace {

constexpr size_t kMaxDigits = IntegerRun::kMaxDigits;
constexpr size_t kMaxCopySize = 1 << 20;

}  // namespace

void JsonScanner::fail_for(char token) const {
  source_.fail(fmt::format("it is not valid JSON: there should be a {} here", token));
}

uint64_t JsonScanner::read_integer() {
  peek();
  const std::string_view bytes = source_.peek(kMaxDigits + 2);
  uint64_t value = 0;
  const size_t size = std::from_chars(bytes.data(), bytes.data() + bytes.size(), value).ptr - bytes.data();
  if (size == bytes.size()) source_.fail_cut();
  if (size == 0 || size > kMaxDigits || bytes[size] == '.' || bytes[size] == 'e' || bytes[size] == 'E')
    source_.fail("there should be a whole number from 0 to 10^18 here");
  source_.skip(size);
  return value;
}

void JsonScanner::read_integers(std::span<uint64_t> values, std::optional<size_t> signed_column) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0 && peek() == ']')
      source_.fail(fmt::format("the array ends inside a row of {} numbers", values.size()));
    if (i > 0) expect(',');
    const bool is_negative = i == signed_column && peek() == '-';
    if (is_negative) source_.skip(1);
    values[i] = is_negative ? static_cast<uint32_t>(0 - read_integer()) : read_integer();
  }
}

char16_t JsonScanner::read_code_unit() {
  constexpr size_t kDigits = 4;
  const std::string_view digits = source_.peek(kDigits).substr(0, kDigits);
  if (digits.size() < kDigits) source_.fail_cut();
  uint16_t unit = 0;
  if (std::from_chars(digits.data(), digits.data() + kDigits, unit, 16).ptr != digits.data() + kDigits)
    source_.fail("it is not valid JSON: \\u needs four hexadecimal digits");
  source_.skip(kDigits);
  return unit;
}

void JsonScanner::read_escape(std::string& out) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  const char letter = source_.take_byte();
  if (const size_t index = kLetters.find(letter); index != std::string_view::npos)
    return out.push_back(kMeanings[index]);
  if (letter != 'u') source_.fail("it is not valid JSON: a string has an unknown escape");
  // A character can take two escapes, so those in a row are converted together.
  std::u16string units(1, read_code_unit());
  while (source_.peek(2).starts_with("\\u")) {
    source_.skip(2);
    units += read_code_unit();
  }
  out += analysis::utf16_to_utf8(units);
}

void JsonScanner::read_string(std::string& out) {
  expect('"');
  for (;;) {
    source_.peek_byte();
    const std::string_view bytes = source_.peek();
    const size_t size =
        std::find_if(bytes.begin(), bytes.end(), [](char byte) { return byte == '"' || byte == '\\'; }) -
        bytes.begin();
    source_.take(size, out);
    if (size == bytes.size()) continue;
    if (source_.take_byte() == '"') return;
    read_escape(out);
  }
}

std::string JsonScanner::read_key() {
  std::string key;
  read_string(key);
  expect(':');
  return key;
}

void JsonScanner::skip_value(std::string* copy) {
  bool is_in_string = false;
  bool is_escaped = false;
  for (uint64_t depth = 0;; source_.skip(1)) {
    if (depth > 0 && !is_in_string && copy == nullptr) {
      // Most of what is skipped is long arrays of numbers.
      const std::string_view bytes = source_.peek();
      source_.skip(std::ranges::find_if(bytes, [](char byte) { return byte == '"' || byte >= '['; }) -
                   bytes.begin());
    }
    const char byte = source_.peek_byte();
    if (is_in_string) {
      is_in_string = is_escaped || byte != '"';
      is_escaped = !is_escaped && byte == '\\';
    } else if (byte == ',' || byte == ']' || byte == '}') {
      if (depth == 0) return;
      if (byte != ',') --depth;
    } else {
      is_in_string = byte == '"';
      if (byte == '[' || byte == '{') ++depth;
    }
    if (copy == nullptr) continue;
    if (copy->size() == kMaxCopySize) source_.fail("its header is over 1 MiB long");
    *copy += byte;
  }
}

}  // namespace jitscope::interop
