#include "javascript/names.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "common/flat_string.h"
#include "javascript/lexer.h"

namespace jitscope::javascript {
namespace {

uint32_t take_digits(std::u16string_view& text, uint32_t base, size_t most) {
  uint32_t value = 0;
  for (; most > 0 && !text.empty() && digit_value(text[0]) < base; --most, text.remove_prefix(1))
    value = value * base + digit_value(text[0]);
  return value;
}

bool take(std::u16string_view& text, char16_t unit) {
  if (!text.starts_with(unit)) return false;
  text.remove_prefix(1);
  return true;
}

// `text` starts after the backslash, and is not empty.
uint32_t take_escape(std::u16string_view& text) {
  if (digit_value(text[0]) < 8) return take_digits(text, 8, text[0] < '4' ? 3 : 2);
  if (take(text, 'x')) return take_digits(text, 16, 2);
  if (take(text, 'u')) {
    if (!take(text, '{')) return take_digits(text, 16, 4);
    const uint32_t point = take_digits(text, 16, text.size());
    take(text, '}');
    return point;
  }
  const char16_t unit = text[0];
  text.remove_prefix(1);
  const size_t control = std::u16string_view(u"btnvfr").find(unit);
  return control == std::u16string_view::npos ? unit : '\b' + control;
}

std::string to_decimal(std::string_view digits, uint32_t base) {
  std::string reversed = "0";
  for (const char digit : digits) {
    uint32_t carry = digit_value(digit);
    for (size_t i = 0; i < reversed.size() || carry > 0; ++i, carry /= 10) {
      if (i == reversed.size()) reversed += '0';
      carry += (reversed[i] - '0') * base;
      reversed[i] = static_cast<char>('0' + carry % 10);
    }
  }
  return {reversed.rbegin(), reversed.rend()};
}

// The shortest digits that give the value, with an exponent only below 1e-6 and from 1e21.
std::string format_number(double value) {
  std::array<char, 32> buffer{};
  char* end = std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr;
  char* letter = std::find(buffer.begin(), end, 'e');
  std::string digits(buffer.begin(), letter);
  int exponent = 0;
  std::from_chars(letter + 2, end, exponent);
  const bool is_small = letter[1] == '-';
  if (exponent > (is_small ? 6 : 20)) return digits + 'e' + letter[1] + std::to_string(exponent);
  std::erase(digits, '.');
  if (is_small) return "0." + std::string(exponent - 1, '0') + digits;
  const size_t whole = exponent + 1;
  return whole < digits.size() ? digits.insert(whole, ".") : digits.append(whole - digits.size(), '0');
}

std::string value_of_number(std::u16string_view literal) {
  constexpr size_t kLongestConverted = 256;  // to_decimal() takes quadratic time.
  std::string text(literal.begin(), literal.end());
  if (text.size() > kLongestConverted) return text;
  std::erase(text, '_');
  const bool is_bigint = text.ends_with('n');
  if (is_bigint) text.pop_back();
  if (text.size() > 1 && text[0] == '0') {
    const int prefix = text[1] | 0x20;
    if (prefix == 'x' || prefix == 'o' || prefix == 'b') {
      text = to_decimal(text.substr(2), prefix == 'x' ? 16 : prefix == 'o' ? 8 : 2);
    } else if (text.find_first_not_of("01234567") == std::string::npos) {
      text = to_decimal(text, 8);
    }
  }
  if (is_bigint) return text;
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc())
    return format_number(value);
  return text.find('-') == std::string::npos ? "Infinity" : "0";
}

std::string value_of(std::u16string_view text, Type type) {
  switch (type) {
    case Type::number: return value_of_number(text);
    case Type::string: return printable(unescaped(text.substr(1, text.size() - 2)));
    case Type::escaped_name:
    case Type::private_name: return printable(unescaped(text));
    default: return printable(text);
  }
}

}  // namespace

std::u16string unescaped(std::u16string_view text) {
  std::u16string result;
  while (!text.empty()) {
    if (text.size() == 1 || !take(text, '\\')) {
      result += text[0];
      text.remove_prefix(1);
    } else if (is_line_break(text[0])) {
      text.remove_prefix(text.starts_with(u"\r\n") ? 2 : 1);
    } else {
      runtimes::append_code_point(result, take_escape(text));
    }
  }
  return result;
}

std::string printable(std::u16string_view text) {
  std::u16string units(text);
  std::replace_if(
      units.begin(), units.end(), [](char16_t unit) { return is_space(unit) || is_line_break(unit); }, u' ');
  return runtimes::to_utf8({.utf16 = units});
}

std::string path_in(std::u16string_view source, bool is_module, Range range) {
  constexpr std::string_view kPrototype = ".prototype";
  std::string path;
  Lexer lexer(source.substr(0, range.end), is_module, range.start);
  for (Token token = lexer.next(); token.type != Type::end; token = lexer.next()) {
    if (token.type == Type::dot || token.type == Type::left_bracket || token.type == Type::right_bracket)
      continue;
    if (token.type == Type::slash || token.type == Type::slash_assign) token = lexer.as_regexp(token);
    if (path.ends_with(kPrototype)) {
      path.resize(path.size() - kPrototype.size());
    } else if (path == "exports" || path == "module.exports") {
      path.clear();
    }
    if (!path.empty()) path += '.';
    path += value_of(slice(source, token), token.type);
  }
  return path;
}

}  // namespace jitscope::javascript
