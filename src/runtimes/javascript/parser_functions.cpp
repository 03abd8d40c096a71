#include "javascript/names.h"
#include "javascript/parser.h"

namespace jitscope::javascript {

void Parser::function_declaration(Place place) {
  require(place != Place::body);
  const FunctionKind kind = function_keywords();
  require(token_.is_name());
  const Token name = take();
  builder_.declare(name, place == Place::function ? Binding::function : Binding::variable);
  parameters_and_body(kind, builder_.add_name({path_in(source_, is_module_, name)}));
}

Parser::Expression Parser::function_expression() {
  const FunctionKind kind = function_keywords();
  const bool has_name = token_.is_name();
  const NameId name = builder_.add_name({has_name ? path_in(source_, is_module_, take()) : ""});
  parameters_and_body(kind, name);
  return {.unnamed = has_name ? NameId::none : name};
}

FunctionKind Parser::function_keywords() {
  const bool is_async = eat(Type::async_word);
  take();
  return {is_async, eat(Type::star)};
}

// Starts at the arrow.
Parser::Expression Parser::arrow_function(const PlanBuilder::Mark& start, size_t first_candidate,
                                          bool is_async, In in) {
  const FunctionKind outer = std::exchange(context_, {is_async});
  const NameId name = builder_.add_name({});
  builder_.open_function(start, context_, name);
  for (size_t i = first_candidate; i < candidates_.size(); ++i)
    builder_.declare(candidates_[i], Binding::parameter);
  candidates_.resize(first_candidate);
  take();
  if (at(Type::left_brace)) {
    function_body();
  } else {
    builder_.edit(token_.start, Edit::enter_arrow);
    assignment(in);
    builder_.edit(previous_end_, Edit::leave_arrow);
  }
  builder_.close_function();
  context_ = outer;
  return {.form = Form::closed, .unnamed = name};
}

// As for the engines, a function starts at its parameters.
void Parser::parameters_and_body(FunctionKind kind, NameId name) {
  const FunctionKind outer = std::exchange(context_, kind);
  builder_.open_function(builder_.mark(token_.start), kind, name);
  expect(Type::left_paren);
  list_until(Type::right_paren, [&] {
    eat(Type::ellipsis);
    binding(Binding::parameter);
  });
  function_body();
  builder_.close_function();
  context_ = outer;
}

void Parser::function_body() {
  expect(Type::left_brace);
  builder_.edit(previous_end_, Edit::enter);
  while (at(Type::string)) {
    const Token first = token_;
    const bool is_directive = expression().form == Form::literal;
    end_statement();
    if (!is_directive) break;
    builder_.pass_directive(first, previous_end_);
  }
  while (!at(Type::right_brace)) statement(Place::function);
  builder_.edit(take().start, Edit::leave);
}

// A name or a pattern, and its initializer if it has one.
void Parser::binding(Binding kind, In in) {
  check_stack();
  Range path{kNoPath};
  if (eat(Type::left_bracket)) {
    list_until(Type::right_bracket, [&] {
      if (at(Type::comma)) return;
      eat(Type::ellipsis);
      binding(kind);
    });
  } else if (eat(Type::left_brace)) {
    list_until(Type::right_brace, [&] { property_binding(kind); });
  } else {
    require(at_identifier());
    builder_.declare(token_, kind);
    path = take();
  }
  if (eat(Type::assign)) name_after(path, assignment(in));
}

void Parser::property_binding(Binding kind) {
  if (!eat(Type::ellipsis) && (!at_identifier() || peek().type == Type::colon)) {
    Key key;
    property_key(key);
    expect(Type::colon);
  }
  binding(kind);
}

}  // namespace jitscope::javascript
