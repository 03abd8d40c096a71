#include "parser.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace tiny {
namespace {

using Kind = Node::Kind;

bool is_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

int precedence(const std::string& token) {
  if (token == "*" || token == "/" || token == "%") return 3;
  if (token == "+" || token == "-") return 2;
  return token == "<" || token == ">" || (token.size() == 2 && token[1] == '=') ? 1 : 0;
}

class Parser {
 public:
  explicit Parser(std::string_view source) : rest_(source) {
    if (rest_.substr(0, 3) == "\xef\xbb\xbf") rest_.remove_prefix(3);  // A byte order mark.
    next();
  }

  std::vector<Definition> program() {
    std::vector<Definition> definitions;
    while (!token_.empty()) {
      const uint32_t line = line_;
      expect("fn");
      const std::string function = name();
      std::vector<std::string> parameters;
      list([&] { parameters.push_back(name()); });
      definitions.push_back({function, line, parameters, block()});
    }
    return definitions;
  }

 private:
  // Returns the current token, and reads the one after it.
  std::string next() {
    for (bool in_comment = false; !rest_.empty(); rest_.remove_prefix(1)) {
      in_comment = rest_[0] == '#' || (in_comment && rest_[0] != '\n');
      if (!in_comment && std::isspace(static_cast<unsigned char>(rest_[0])) == 0) break;
      if (rest_[0] == '\n') ++line_;
    }
    size_t size = std::find_if_not(rest_.begin(), rest_.end(), is_word) - rest_.begin();
    if (size == 0 && !rest_.empty())
      size = rest_.find_first_of("<>=!") == 0 && rest_.substr(1, 1) == "=" ? 2 : 1;
    const std::string_view token = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return std::exchange(token_, token);
  }

  bool accept(const char* token) { return token_ == token && !next().empty(); }

  [[noreturn]] void fail(const std::string& wanted) const {
    throw Error(line_, "expected " + wanted + " before " + (token_.empty() ? "the end" : "'" + token_ + "'"));
  }

  void expect(const char* token) {
    if (!accept(token)) fail(std::string("'") + token + "'");
  }

  std::string name() {
    if (token_.empty() || !is_word(token_[0]) || std::isdigit(token_[0]) != 0) fail("a name");
    return next();
  }

  template <class Item>
  void list(Item item) {
    expect("(");
    if (accept(")")) return;
    do item();
    while (accept(","));
    expect(")");
  }

  Node block() {
    Node node{Kind::block, line_, "", {}};
    expect("{");
    while (!accept("}")) node.children.push_back(statement());
    return node;
  }

  Node statement() {
    const uint32_t line = line_;
    if (accept("while")) return {Kind::loop, line, "", {expression(), block()}};
    if (accept("if")) {
      Node node{Kind::branch, line, "", {expression(), block()}};
      if (accept("else")) node.children.push_back(block());
      return node;
    }
    Node node = accept("return") ? Node{Kind::give_back, line, "", {expression()}} : expression();
    if (node.kind == Kind::variable && accept("=")) node = {Kind::assign, line, node.text, {expression()}};
    expect(";");
    return node;
  }

  Node expression(int above = 0) {
    Node left = operand();
    for (int level = precedence(token_); level > above; level = precedence(token_)) {
      left = {Kind::binary, line_, next(), {left, expression(level)}};
    }
    return left;
  }

  Node operand() {
    const uint32_t line = line_;
    if (accept("(")) {
      Node inner = expression();
      expect(")");
      return inner;
    }
    constexpr size_t kMaxDigits = 18;
    const bool is_number = !token_.empty() && token_.find_first_not_of("0123456789") == std::string::npos;
    if (is_number && token_.size() > kMaxDigits) throw Error(line, token_ + " is too large");
    if (is_number) return {Kind::number, line, next(), {}};
    Node node{Kind::variable, line, name(), {}};
    if (token_ != "(") return node;
    node.kind = Kind::call;
    list([&] { node.children.push_back(expression()); });
    return node;
  }

  std::string_view rest_;
  std::string token_;
  uint32_t line_ = 1;
};

}  // namespace

std::vector<Definition> parse(std::string_view source) { return Parser(source).program(); }

}  // namespace tiny
