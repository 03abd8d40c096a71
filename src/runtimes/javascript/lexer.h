#pragma once

// The tokenizer of the JavaScript rewriter. It borrows the source text.

#include <string_view>

#include "javascript/token.h"

namespace jitscope::javascript {

// Finds where tokens start and end, and throws ParseFailure where it cannot. Nothing is ever inserted into a
// token, so a mistake inside one, such as a bad escape or a symbol in a name, is left for the engine to find.
// To look ahead, copy the lexer.
class Lexer {
 public:
  Lexer(std::u16string_view source, bool is_module, uint32_t position = 0);

  // Takes `/` for a division and `}` for a brace. Only the parser knows when they are not.
  Token next();

  // These read the last token again, as the start of a longer one.
  Token as_regexp(Token slash);
  Token as_template(Token brace);

 private:
  // 0 past the end.
  char16_t peek(uint32_t ahead = 0) const {
    return position_ + ahead < source_.size() ? source_[position_ + ahead] : 0;
  }
  bool is_at_end() const { return position_ >= source_.size(); }
  bool eat(char16_t unit);
  bool eat(std::u16string_view text);

  // These two return whether they passed a line break.
  bool skip_space();
  bool skip_block_comment();
  void skip_line();
  void skip_digits(uint32_t base);

  Type scan();
  Type scan_word();
  Type scan_number();
  Type scan_string();
  Type scan_template();
  Type scan_punctuator();
  Type or_assignment(Type type) { return eat('=') ? Type::compound_assign : type; }

  std::u16string_view source_;
  uint32_t position_;
  bool is_module_;
};

}  // namespace jitscope::javascript
