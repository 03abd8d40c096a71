// No edit depends on which of two binary operators binds tighter, so chains of operators are plain loops.
//
// An `await` or a `yield` becomes a call, which fits in more places than they do. So the rules are strict
// about what can be assigned to, and about the left of `**`.

#include "javascript/names.h"
#include "javascript/parser.h"

namespace jitscope::javascript {

Parser::Expression Parser::expression(In in) {
  const Expression first = assignment(in);
  if (!at(Type::comma)) return first;
  while (eat(Type::comma)) assignment(in);
  return {};
}

Parser::Expression Parser::assignment(In in) {
  const size_t candidates = candidates_.size();
  const Expression result = element(in);
  candidates_.resize(candidates);
  return result;
}

// An assignment expression that may yet turn out to be a parameter, or a part of one. It leaves the names
// that it would bind in `candidates_`.
Parser::Expression Parser::element(In in) {
  const auto at_assignment = [&] {
    return at(Type::assign) || at(Type::compound_assign) || at(Type::slash_assign);
  };
  const auto continues = [&](const Expression& left) {
    return left.form != Form::closed && (at(Type::question) || at_assignment());
  };
  Expression last = operation(in);
  if (!continues(last)) return last;
  const size_t candidates = candidates_.size();
  do {
    Range target{kNoPath, previous_end_};
    if (eat(Type::question)) {
      assignment();
      expect(Type::colon);
    } else {
      require_target(last);
      target.start = last.path;
      take();
    }
    last = operation(in);
    candidates_.resize(candidates);
    if (!continues(last)) name_after(target, last);
  } while (continues(last));
  return {};
}

// All of an assignment expression up to a `?` or an assignment operator.
Parser::Expression Parser::operation(In in) {
  check_stack();
  if (at(Type::yield_word) && context_.is_generator) return yield_expression(in);
  if (!at(Type::left_paren) && (!at_identifier() || at_async_function())) return operators(unary(), in);

  const PlanBuilder::Mark start = builder_.mark(token_.start);
  const size_t candidates = candidates_.size();
  bool is_async = false;
  std::optional<Expression> first;
  if (at(Type::left_paren)) {
    first = parentheses();
  } else {
    const Token name = take();
    is_async = name.type == Type::async_word && !token_.starts_line &&
               (at(Type::left_paren) || (at_identifier() && peek().type == Type::arrow));
    if (!is_async) {
      candidates_.push_back(name);
      first = identifier(name);
    } else if (at(Type::left_paren)) {
      parentheses();
      first = Expression{Form::reference};  // A call of a function named `async`.
    } else {
      candidates_.push_back(take());
    }
  }
  if (continues_with(token_, Type::arrow)) return arrow_function(start, candidates, is_async, in);
  require(first.has_value());
  return operators(postfix(suffixes(*first)), in);
}

Parser::Expression Parser::operators(Expression first, In in) {
  for (Form left = first.form;; left = unary().form, first = {}) {
    const bool is_operator = at(Type::binary) || at(Type::sign) || at(Type::star) || at(Type::slash) ||
                             at(Type::instanceof_word) || (at(Type::in_word) && in == In::allowed) ||
                             (at(Type::power) && left != Form::unary);
    if (!is_operator) return first;
    take();
  }
}

Parser::Expression Parser::yield_expression(In in) {
  builder_.edit(take().start, Edit::resume);
  if (at_statement_end() || at(Type::right_paren) || at(Type::right_bracket) || at(Type::comma) ||
      at(Type::colon) || at(Type::in_word)) {
    builder_.edit(previous_end_, Edit::suspend);
  } else {
    eat(Type::star);
    builder_.edit(token_.start, Edit::suspend);
    assignment(in);
  }
  builder_.end_call(previous_end_);
  return {Form::closed};
}

Parser::Expression Parser::unary() {
  check_stack();
  switch (token_.type) {
    case Type::sign:
    case Type::negation:
    case Type::unary_word:
      take();
      unary();
      return {Form::unary};
    case Type::increment:
      take();
      require_target(unary());
      return {};
    case Type::private_name:
      take();
      require(at(Type::in_word));
      return {};
    case Type::await_word:
      if (!context_.is_async) break;
      builder_.edit(take().start, Edit::resume);
      builder_.edit(token_.start, Edit::suspend);
      unary();
      builder_.end_call(previous_end_);
      return {Form::unary};
    default: break;
  }
  return postfix(suffixes(primary()));
}

Parser::Expression Parser::postfix(Expression operand) {
  if (!continues_with(token_, Type::increment)) return operand;
  require_target(operand);
  take();
  return {};
}

Parser::Expression Parser::suffixes(Expression object, bool allows_calls) {
  for (;;) {
    const uint32_t path = object.path == kNoPath ? token_.start : object.path;
    const bool is_optional = allows_calls && eat(Type::question_dot);
    if (eat(Type::left_bracket)) {
      const bool is_literal = expression().form == Form::literal;
      expect(Type::right_bracket);
      object = {.form = Form::reference, .path = is_literal && !is_optional ? path : kNoPath};
    } else if (allows_calls && at(Type::left_paren)) {
      if (object.is_eval) builder_.note_eval();
      arguments();
      object = {Form::reference};
    } else if (is_optional || eat(Type::dot)) {
      require(token_.is_word() || at(Type::private_name));
      take();
      object = {.form = Form::reference, .path = is_optional ? kNoPath : path};
    } else if (at(Type::template_part) || at(Type::template_end)) {
      template_literal();
      object = {};
    } else {
      return object;
    }
  }
}

Parser::Expression Parser::primary() {
  check_stack();
  switch (token_.type) {
    case Type::slash:
    case Type::slash_assign: token_ = lexer_.as_regexp(token_); [[fallthrough]];
    case Type::number:
    case Type::string:
    case Type::literal_word: return {.form = Form::literal, .path = take().start};
    case Type::template_part:
    case Type::template_end: template_literal(); return {};
    case Type::this_or_super: take(); return {};
    case Type::left_bracket: array_literal(); return {Form::pattern};
    case Type::left_brace: object_literal(); return {Form::pattern};
    case Type::function_word: return function_expression();
    case Type::class_word: return class_definition();
    case Type::new_word: return new_expression();
    case Type::import_word:
      take();
      require(at(Type::left_paren) || at(Type::dot));
      if (eat(Type::dot)) expect(Type::name);
      return {};
    case Type::left_paren: {
      const std::optional<Expression> inner = parentheses();
      require(inner.has_value());
      return *inner;
    }
    default:
      if (at_async_function()) return function_expression();
      require(at_identifier());
      return identifier(take());
  }
}

Parser::Expression Parser::identifier(const Token& name) const {
  const std::u16string_view text = slice(source_, name);
  const bool is_eval = name.type == Type::escaped_name ? unescaped(text) == u"eval" : text == u"eval";
  return {Form::name, is_eval, name.start};
}

Parser::Expression Parser::new_expression() {
  take();
  if (eat(Type::dot)) {
    expect(u"target");
    return {};
  }
  suffixes(primary(), false);
  if (at(Type::left_paren)) arguments();
  return {};
}

// Nothing if they can only be parameters or arguments.
std::optional<Parser::Expression> Parser::parentheses() {
  take();
  Expression last;
  size_t count = 0;
  bool has_rest = false;
  bool ends_with_item = false;
  list_until(Type::right_paren, [&] {
    has_rest |= eat(Type::ellipsis);
    last = element();
    ends_with_item = at(Type::right_paren);
    ++count;
  });
  if (has_rest || !ends_with_item) return std::nullopt;
  if (count > 1) return Expression{};
  const bool is_reference = last.form == Form::name || last.form == Form::reference;
  return Expression{is_reference ? Form::reference : Form::other, last.is_eval, kNoPath, last.unnamed};
}

void Parser::arguments() {
  take();
  list_until(Type::right_paren, [&] {
    eat(Type::ellipsis);
    assignment();
  });
}

void Parser::array_literal() {
  take();
  list_until(Type::right_bracket, [&] {
    if (at(Type::comma)) return;
    eat(Type::ellipsis);
    element();
  });
}

void Parser::template_literal() {
  while (take().type == Type::template_part) {
    expression();
    require(at(Type::right_brace));
    token_ = lexer_.as_template(token_);
  }
}

void Parser::require_target(const Expression& target) const {
  require(target.form == Form::name || target.form == Form::reference || target.form == Form::pattern);
}

void Parser::name_after(Range path, const Expression& value) {
  if (value.unnamed != NameId::none && path.start != kNoPath)
    builder_.rename(value.unnamed, {path_in(source_, is_module_, path)});
}

}  // namespace jitscope::javascript
