#include "javascript/parser.h"

namespace jitscope::javascript {

void Parser::script() {
  take();
  while (!at(Type::end)) statement(Place::script);
}

// The body of a `for await` goes into a block, so a declaration must not pass for one.
void Parser::statement(Place place, std::optional<uint32_t> first_label) {
  check_stack();
  const bool may_declare = place <= Place::block && !first_label;
  const bool may_link = may_declare && place == Place::script && is_module_;
  switch (token_.type) {
    case Type::left_brace: return block();
    case Type::semicolon: take(); return;
    case Type::if_word: return if_statement();
    case Type::for_word: return for_statement(first_label.value_or(token_.start));
    case Type::switch_word: return switch_statement();
    case Type::try_word: return try_statement();
    case Type::with_word: return with_statement();
    case Type::return_word: return return_statement();
    case Type::function_word: return function_declaration(place);
    case Type::async_word:
      if (at_async_function()) return function_declaration(place);
      break;
    case Type::class_word:
      require(may_declare);
      class_definition(place == Place::function ? Binding::lexical : Binding::ignored);
      return;
    case Type::let_word:
      // Where it cannot declare, it is a name, but no statement starts with `let [`.
      if (!may_declare && peek().type != Type::left_bracket) break;
      [[fallthrough]];
    case Type::var_word:
    case Type::const_word:
    case Type::using_word:
    case Type::await_word:
      if (!at_variables(false)) break;
      require(may_declare || at(Type::var_word));
      variables(place, In::allowed);
      return end_statement();
    case Type::while_word:
      take();
      condition();
      return statement(Place::body);
    case Type::do_word:
      take();
      statement(Place::body);
      expect(Type::while_word);
      condition();
      eat(Type::semicolon);
      return;
    case Type::throw_word:
      take();
      require(!token_.starts_line);
      expression();
      return end_statement();
    case Type::break_or_continue:
      take();
      if (at_identifier() && !token_.starts_line) take();
      return end_statement();
    case Type::debugger_word: take(); return end_statement();
    case Type::export_word: require(may_link); return export_declaration();
    case Type::import_word:
      if (const Type next = peek().type; next == Type::left_paren || next == Type::dot) break;
      require(may_link);
      return import_declaration();
    default: break;
  }
  expression_or_label(place, first_label.value_or(token_.start));
}

void Parser::expression_or_label(Place place, uint32_t first_label) {
  if (expression().form == Form::name && eat(Type::colon)) return statement(place, first_label);
  end_statement();
}

bool Parser::at_variables(bool is_in_for) const {
  if (at(Type::var_word) || at(Type::const_word)) return true;
  if (!at(Type::let_word) && !at(Type::using_word) && !(at(Type::await_word) && context_.is_async))
    return false;
  Lexer ahead = lexer_;
  Token next = ahead.next();
  if (at(Type::let_word))
    return next.is_name() || next.type == Type::left_bracket || next.type == Type::left_brace;
  if (at(Type::await_word)) {
    if (!continues_with(next, Type::using_word)) return false;
    next = ahead.next();
  } else if (is_in_for && next.type == Type::of_word) {
    return ahead.next().type == Type::assign;
  }
  return next.is_name() && !next.starts_line;
}

void Parser::variables(Place place, In in) {
  const Type keyword = take().type;
  if (keyword == Type::await_word) {
    take();
    builder_.refuse_function("it has an await using declaration");
  }
  const Binding scoped = place == Place::function ? Binding::lexical : Binding::ignored;
  do {
    binding(keyword == Type::var_word ? Binding::variable : scoped, in);
  } while (eat(Type::comma));
}

void Parser::block(bool resumes) {
  expect(Type::left_brace);
  if (resumes) builder_.edit(previous_end_, Edit::resume_block);
  while (!eat(Type::right_brace)) statement(Place::block);
}

void Parser::condition() {
  expect(Type::left_paren);
  expression();
  expect(Type::right_paren);
}

void Parser::if_statement() {
  while (eat(Type::if_word)) {
    condition();
    statement(Place::branch);
    if (!eat(Type::else_word)) return;
  }
  statement(Place::branch);
}

void Parser::for_statement(uint32_t first_label) {
  take();
  const bool awaits = context_.is_async && eat(Type::await_word);
  // `continue` needs the labels to stay on the loop.
  if (awaits) builder_.edit(first_label, Edit::start_try);
  expect(Type::left_paren);
  if (at_variables(true)) {
    variables(Place::block, In::excluded);
  } else if (!at(Type::semicolon)) {
    const Expression first = expression(In::excluded);
    if (!at(Type::semicolon)) require_target(first);
  }
  if (awaits) return awaiting_loop();
  if (eat(Type::of_word)) {
    assignment();
  } else if (eat(Type::in_word)) {
    expression();
  } else {
    expect(Type::semicolon);
    if (!at(Type::semicolon)) expression();
    expect(Type::semicolon);
    if (!at(Type::right_paren)) expression();
  }
  expect(Type::right_paren);
  statement(Place::body);
}

void Parser::awaiting_loop() {
  expect(Type::of_word);
  builder_.edit(token_.start, Edit::suspend);
  assignment();
  builder_.edit(previous_end_, Edit::close);
  expect(Type::right_paren);
  builder_.edit(token_.start, Edit::iteration_start);
  statement(Place::body);
  builder_.edit(previous_end_, Edit::iteration_end);
  builder_.edit(previous_end_, Edit::finally_resume);
}

void Parser::switch_statement() {
  take();
  condition();
  expect(Type::left_brace);
  while (!eat(Type::right_brace)) {
    if (!eat(Type::default_word)) {
      expect(Type::case_word);
      expression();
    }
    expect(Type::colon);
    while (!at(Type::case_word) && !at(Type::default_word) && !at(Type::right_brace)) statement(Place::block);
  }
}

void Parser::try_statement() {
  // A rejection, or a call of throw() or return(), resumes the function in a handler.
  const bool resumes = context_.is_async || context_.is_generator;
  take();
  block();
  require(at(Type::catch_word) || at(Type::finally_word));
  if (eat(Type::catch_word)) {
    if (eat(Type::left_paren)) {
      binding(Binding::ignored);
      expect(Type::right_paren);
    }
    block(resumes);
  }
  if (eat(Type::finally_word)) block(resumes);
}

void Parser::with_statement() {
  take();
  condition();
  if (context_.is_async || context_.is_generator) builder_.refuse_function("it has a with statement");
  const char* outer = builder_.exchange_obstacle("it is inside a with statement");
  statement(Place::body);
  builder_.exchange_obstacle(outer);
}

void Parser::return_statement() {
  take();
  if (!at_statement_end()) {
    const bool awaits_result = context_.is_async && context_.is_generator;
    if (awaits_result) builder_.edit(token_.start, Edit::suspend_sequence);
    expression();
    if (awaits_result) builder_.end_call(previous_end_);
  }
  end_statement();
}

bool Parser::at_statement_end() const {
  return at(Type::semicolon) || token_.starts_line || at(Type::right_brace) || at(Type::end);
}

void Parser::end_statement() {
  if (eat(Type::semicolon)) return;
  require(at_statement_end());
  builder_.note_inserted_semicolon(previous_end_);
}

}  // namespace jitscope::javascript
