#include "javascript/lexer.h"

#include <algorithm>
#include <array>

namespace jitscope::javascript {
namespace {

struct Word {
  std::u16string_view text;
  Type type;
};

constexpr auto kWords = std::to_array<Word>({
    {u"async", Type::async_word},
    {u"await", Type::await_word},
    {u"break", Type::break_or_continue},
    {u"case", Type::case_word},
    {u"catch", Type::catch_word},
    {u"class", Type::class_word},
    {u"const", Type::const_word},
    {u"continue", Type::break_or_continue},
    {u"debugger", Type::debugger_word},
    {u"default", Type::default_word},
    {u"delete", Type::unary_word},
    {u"do", Type::do_word},
    {u"else", Type::else_word},
    {u"enum", Type::enum_word},
    {u"export", Type::export_word},
    {u"extends", Type::extends_word},
    {u"false", Type::literal_word},
    {u"finally", Type::finally_word},
    {u"for", Type::for_word},
    {u"function", Type::function_word},
    {u"get", Type::get_word},
    {u"if", Type::if_word},
    {u"import", Type::import_word},
    {u"in", Type::in_word},
    {u"instanceof", Type::instanceof_word},
    {u"let", Type::let_word},
    {u"new", Type::new_word},
    {u"null", Type::literal_word},
    {u"of", Type::of_word},
    {u"return", Type::return_word},
    {u"set", Type::set_word},
    {u"static", Type::static_word},
    {u"super", Type::this_or_super},
    {u"switch", Type::switch_word},
    {u"this", Type::this_or_super},
    {u"throw", Type::throw_word},
    {u"true", Type::literal_word},
    {u"try", Type::try_word},
    {u"typeof", Type::unary_word},
    {u"using", Type::using_word},
    {u"var", Type::var_word},
    {u"void", Type::unary_word},
    {u"while", Type::while_word},
    {u"with", Type::with_word},
    {u"yield", Type::yield_word},
});
static_assert(std::ranges::is_sorted(kWords, {}, &Word::text));

// For each letter, where its words start in kWords.
constexpr auto kFirstWords = [] {
  std::array<uint8_t, 27> first{};
  for (const Word& word : kWords) {
    for (size_t later = word.text[0] - 'a' + 1; later < first.size(); ++later) ++first[later];
  }
  return first;
}();

Type type_of_word(std::u16string_view text) {
  if (text.empty() || text[0] < 'a' || text[0] > 'z') return Type::name;
  const size_t letter = text[0] - 'a';
  for (size_t i = kFirstWords[letter]; i < kFirstWords[letter + 1]; ++i) {
    if (kWords[i].text == text) return kWords[i].type;
  }
  return Type::name;
}

// Outside ASCII, a valid script has only spaces and names, so Unicode's tables are not needed.
bool is_in_word(char16_t unit) {
  if (unit >= 0x80) return !is_space(unit) && !is_line_break(unit);
  return (unit | 0x20U) - 'a' < 26 || is_digit(unit) || unit == '_' || unit == '$';
}

}  // namespace

Lexer::Lexer(std::u16string_view source, bool is_module, uint32_t position)
    : source_(source), position_(position), is_module_(is_module) {
  if (position == 0 && eat(u"#!")) skip_line();
}

bool Lexer::eat(char16_t unit) {
  if (peek() != unit) return false;
  ++position_;
  return true;
}

bool Lexer::eat(std::u16string_view text) {
  if (!source_.substr(position_).starts_with(text)) return false;
  position_ += text.size();
  return true;
}

Token Lexer::next() {
  Token token;
  token.starts_line = skip_space();
  token.start = position_;
  token.type = scan();
  token.end = position_;
  return token;
}

bool Lexer::skip_space() {
  bool starts_line = position_ == 0;
  for (;;) {
    const char16_t unit = peek();
    if (is_space(unit)) {
      ++position_;
    } else if (is_line_break(unit)) {
      ++position_;
      starts_line = true;
    } else if (unit == '/' && peek(1) == '*') {
      starts_line |= skip_block_comment();
    } else if ((unit == '/' && peek(1) == '/') || (unit == '<' && !is_module_ && eat(u"<!--")) ||
               (unit == '-' && !is_module_ && starts_line && eat(u"-->"))) {
      skip_line();
    } else {
      return starts_line;
    }
  }
}

bool Lexer::skip_block_comment() {
  const uint32_t start = position_;
  bool has_line_break = false;
  for (position_ += 2; !is_at_end(); ++position_) {
    if (peek() == '*' && eat(u"*/")) return has_line_break;
    has_line_break |= is_line_break(peek());
  }
  throw ParseFailure{"unterminated comment", {start}};
}

void Lexer::skip_line() {
  while (!is_at_end() && !is_line_break(peek())) ++position_;
}

void Lexer::skip_digits(uint32_t base) {
  while (digit_value(peek()) < base || peek() == '_') ++position_;
}

Type Lexer::scan() {
  if (is_at_end()) return Type::end;
  const char16_t unit = peek();
  if (is_digit(unit) || (unit == '.' && is_digit(peek(1)))) return scan_number();
  if (is_in_word(unit) || unit == '\\') return scan_word();
  if (unit == '"' || unit == '\'') return scan_string();
  if (eat('`')) return scan_template();
  if (unit != '#' || !(is_in_word(peek(1)) || peek(1) == '\\')) return scan_punctuator();
  ++position_;
  scan_word();
  return Type::private_name;
}

Type Lexer::scan_word() {
  const uint32_t start = position_;
  bool has_escape = false;
  for (;; has_escape = true) {
    while (is_in_word(peek())) ++position_;
    if (peek() != '\\') break;
    if (!eat(u"\\u")) throw ParseFailure{.where = {position_, position_ + 1}};
    if (!eat('{')) continue;
    skip_digits(16);
    if (!eat('}')) throw ParseFailure{"unterminated escape", {start}};
  }
  return has_escape ? Type::escaped_name : type_of_word(source_.substr(start, position_ - start));
}

Type Lexer::scan_number() {
  const uint32_t start = position_;
  const char16_t prefix = peek() == '0' ? peek(1) | 0x20 : 0;
  if (prefix == 'x' || prefix == 'o' || prefix == 'b') {
    position_ += 2;
    skip_digits(16);
  } else {
    skip_digits(10);
    const std::u16string_view digits = source_.substr(start, position_ - start);
    const bool is_octal = digits.size() > 1 && digits[0] == '0' && digits.find_first_of(u"89") == digits.npos;
    if (!is_octal && eat('.')) skip_digits(10);
    if (eat('e') || eat('E')) {
      if (!eat('+')) eat('-');
      skip_digits(10);
    }
  }
  eat('n');
  // A hook could come between the two and so mend `await 1in x`.
  if (is_in_word(peek())) throw ParseFailure{"a letter directly after a number", {start}};
  return Type::number;
}

Type Lexer::scan_string() {
  const uint32_t start = position_;
  const char16_t quote = source_[position_++];
  while (!is_at_end()) {
    const char16_t unit = source_[position_++];
    if (unit == quote) return Type::string;
    if (unit == '\n' || unit == '\r') break;
    if (unit == '\\' && !eat(u"\r\n")) ++position_;
  }
  throw ParseFailure{"unterminated string", {start}};
}

Type Lexer::scan_template() {
  const uint32_t start = position_;
  while (!is_at_end()) {
    const char16_t unit = source_[position_++];
    if (unit == '`') return Type::template_end;
    if (unit == '$' && eat('{')) return Type::template_part;
    if (unit == '\\') ++position_;
  }
  throw ParseFailure{"unterminated template", {start}};
}

Type Lexer::scan_punctuator() {
  const char16_t unit = source_[position_++];
  switch (unit) {
    case '{': return Type::left_brace;
    case '}': return Type::right_brace;
    case '(': return Type::left_paren;
    case ')': return Type::right_paren;
    case '[': return Type::left_bracket;
    case ']': return Type::right_bracket;
    case ';': return Type::semicolon;
    case ',': return Type::comma;
    case ':': return Type::colon;
    case '~': return Type::negation;
    case '.': return eat(u"..") ? Type::ellipsis : Type::dot;
    case '/': return eat('=') ? Type::slash_assign : Type::slash;
    case '*': return or_assignment(eat('*') ? Type::power : Type::star);
    case '+':
    case '-': return eat(unit) ? Type::increment : or_assignment(Type::sign);
    case '%':
    case '^': return or_assignment(Type::binary);
    case '&':
    case '|': eat(unit); return or_assignment(Type::binary);
    case '?':
      if (eat('?')) return or_assignment(Type::binary);
      return !is_digit(peek(1)) && eat('.') ? Type::question_dot : Type::question;
    case '=':
      if (eat('>')) return Type::arrow;
      return eat(u"==") || eat('=') ? Type::binary : Type::assign;
    case '!': return eat(u"==") || eat('=') ? Type::binary : Type::negation;
    case '<':
    case '>':
      if (eat('=') || !eat(unit)) return Type::binary;
      if (unit == '>') eat('>');
      return or_assignment(Type::binary);
    default: throw ParseFailure{.where = {position_ - 1, position_}};
  }
}

Token Lexer::as_regexp(Token slash) {
  bool is_in_class = false;
  for (position_ = slash.start + 1; is_in_class || !eat('/'); ++position_) {
    if (peek() == '[' || peek() == ']') is_in_class = peek() == '[';
    eat('\\');
    if (is_at_end() || is_line_break(peek())) throw ParseFailure{"unterminated regular expression", slash};
  }
  scan_word();
  return {{slash.start, position_}, Type::regexp, slash.starts_line};
}

Token Lexer::as_template(Token brace) {
  const Type type = scan_template();
  return {{brace.start, position_}, type};
}

}  // namespace jitscope::javascript
