#pragma once

// The tokens and character classes that the lexer and the parser share.

#include <cstdint>

namespace jitscope::javascript {

// Tokens that fit in the same places of the grammar share a type.
enum class Type : uint8_t {
  end,
  number,
  string,
  regexp,
  template_part,  // Up to a `${`.
  template_end,   // Up to the closing backtick.
  private_name,

  left_brace,
  right_brace,
  left_paren,
  right_paren,
  left_bracket,
  right_bracket,
  semicolon,
  comma,
  colon,
  question,
  dot,
  question_dot,
  ellipsis,
  arrow,
  assign,
  compound_assign,
  slash_assign,
  slash,
  star,
  power,
  sign,       // + -
  increment,  // ++ --
  negation,   // ! ~
  binary,     // Any other operator.

  // Reserved words.
  break_or_continue,
  case_word,
  catch_word,
  class_word,
  const_word,
  debugger_word,
  default_word,
  do_word,
  else_word,
  enum_word,
  export_word,
  extends_word,
  finally_word,
  for_word,
  function_word,
  if_word,
  import_word,
  in_word,
  instanceof_word,
  literal_word,  // null true false
  new_word,
  return_word,
  switch_word,
  this_or_super,
  throw_word,
  try_word,
  unary_word,  // delete typeof void
  var_word,
  while_word,
  with_word,

  // Names. A word with an escape in it is always an `escaped_name`.
  name,
  escaped_name,
  async_word,
  await_word,
  get_word,
  let_word,
  of_word,
  set_word,
  static_word,
  using_word,
  yield_word,
};

// Positions are in UTF-16 units.
struct Range {
  uint32_t start = 0;
  uint32_t end = 0;
};

struct Token : Range {
  Type type = Type::end;
  bool starts_line = false;

  bool is_word() const { return type >= Type::break_or_continue; }
  bool is_name() const { return type >= Type::name; }
};

// Thrown to give up on a script.
struct ParseFailure {
  const char* cause = nullptr;  // Null if the text at `where` is unexpected.
  Range where;
};

constexpr bool is_line_break(char16_t unit) {
  return unit == '\n' || unit == '\r' || unit == 0x2028 || unit == 0x2029;
}

constexpr bool is_space(char16_t unit) {
  if (unit < 0x80) return unit == ' ' || unit == '\t' || unit == '\v' || unit == '\f';
  return unit == 0xa0 || unit == 0x1680 || (unit >= 0x2000 && unit <= 0x200a) || unit == 0x202f ||
         unit == 0x205f || unit == 0x3000 || unit == 0xfeff;
}

constexpr bool is_digit(char16_t unit) { return unit >= '0' && unit <= '9'; }

// 16 if it is no digit in any base.
constexpr uint32_t digit_value(char16_t unit) {
  const uint32_t letter = (unit | 0x20U) - 'a';
  return is_digit(unit) ? unit - '0' : letter < 6 ? letter + 10 : 16;
}

}  // namespace jitscope::javascript
