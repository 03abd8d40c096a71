// Objects and classes.

#include "javascript/names.h"
#include "javascript/parser.h"

namespace jitscope::javascript {

void Parser::object_literal() {
  take();
  list_until(Type::right_brace, [&] { property(); });
}

void Parser::property() {
  if (eat(Type::ellipsis)) {
    element();
    return;
  }
  const Key key = member_key(false);
  if (key.needs_method() || at(Type::left_paren))
    return parameters_and_body(key.kind, builder_.add_name(name_of(key, NameId::none)));
  if (eat(Type::colon)) {
    const NameId unnamed = element().unnamed;
    if (unnamed != NameId::none) builder_.rename(unnamed, name_of(key, NameId::none));
    return;
  }
  require(!key.is_computed && key.token.is_name());
  candidates_.push_back(key.token);
  if (eat(Type::assign)) name_after(key.token, assignment());
}

// `declared` is given for a declaration, which must have a name.
Parser::Expression Parser::class_definition(std::optional<Binding> declared) {
  take();
  const bool has_name = token_.is_name();
  require(has_name || !declared);
  if (declared) builder_.declare(token_, *declared);
  const NameId name = builder_.add_name({has_name ? path_in(source_, is_module_, take()) : ""});
  if (eat(Type::extends_word)) suffixes(primary());
  expect(Type::left_brace);
  while (!eat(Type::right_brace)) {
    if (!eat(Type::semicolon)) class_member(name);
  }
  return {.unnamed = has_name ? NameId::none : name};
}

void Parser::class_member(NameId owner) {
  if (at(Type::static_word) && peek().type == Type::left_brace) {
    take();
    const FunctionKind outer = std::exchange(context_, {});
    block();
    context_ = outer;
    return;
  }
  const Key key = member_key(true);
  if (key.needs_method() || at(Type::left_paren)) {
    PlanBuilder::Name name = name_of(key, owner);
    name.is_constructor = !key.is_static && !key.is_computed && name.own == "constructor";
    return parameters_and_body(key.kind, builder_.add_name(std::move(name)));
  }
  if (eat(Type::assign)) {
    const FunctionKind outer = std::exchange(context_, {});
    const NameId unnamed = assignment().unnamed;
    if (unnamed != NameId::none) builder_.rename(unnamed, name_of(key, owner));
    context_ = outer;
  }
  end_statement();
}

// Each modifier is also a valid key, and is one unless a key follows.
Parser::Key Parser::member_key(bool is_in_class) {
  Key key;
  if (is_in_class && at(Type::static_word)) {
    key.token = take();
    if (!at_key() && !at(Type::star)) return key;
    key.is_static = true;
  }
  if (at(Type::get_word) || at(Type::set_word)) {
    key.token = take();
    if (!at_key()) return key;
    key.accessor = key.token.type == Type::get_word ? "get " : "set ";
  } else {
    if (at(Type::async_word)) {
      key.token = take();
      if (token_.starts_line || (!at_key() && !at(Type::star))) return key;
      key.kind.is_async = true;
    }
    key.kind.is_generator = eat(Type::star);
  }
  property_key(key);
  return key;
}

void Parser::property_key(Key& key) {
  require(at_key());
  key.token = take();
  key.is_computed = key.token.type == Type::left_bracket;
  if (!key.is_computed) return;
  key.token.start = token_.start;
  key.is_path = assignment().form == Form::literal;
  key.token.end = previous_end_;
  expect(Type::right_bracket);
}

bool Parser::at_key() const {
  return token_.is_word() || at(Type::string) || at(Type::number) || at(Type::private_name) ||
         at(Type::left_bracket);
}

PlanBuilder::Name Parser::name_of(const Key& key, NameId owner) const {
  constexpr size_t kLongestQuote = 60;
  if (key.is_path) return {path_in(source_, is_module_, key.token), owner, key.accessor};
  return {'[' + printable(slice(source_, key.token).substr(0, kLongestQuote)) + ']', owner, key.accessor};
}

}  // namespace jitscope::javascript
