#pragma once

// The JavaScript parser behind plan_script(). Its rules are in the parser_*.cpp files.

#include <optional>
#include <vector>

#include "javascript/lexer.h"
#include "javascript/plan_builder.h"
#include "javascript/stack_limit.h"

namespace jitscope::javascript {

// Recursive descent that tells a PlanBuilder what it passes. It builds no tree, never goes back, and looks at
// most two tokens ahead. It throws ParseFailure for what does not fit the grammar. Of the other errors, it
// looks only for those that an edit would mend; the rest are the engine's to report.
//
// Each rule starts at its first token and stops at the one after its last.
class Parser {
 public:
  Parser(std::u16string_view source, bool is_module, PlanBuilder& builder)
      : source_(source),
        is_module_(is_module),
        lexer_(source, is_module),
        builder_(builder),
        context_{is_module} {}

  void script();

 private:
  using Binding = PlanBuilder::Binding;
  using Edit = Plan::Kind;
  using NameId = PlanBuilder::NameId;

  // The `in` operator is not allowed in the first part of a `for`.
  enum class In : bool { excluded, allowed };

  // Where a statement is. The first three are lists, and only those may have declarations.
  enum class Place { script, function, block, branch, body };

  enum class Form : uint8_t {
    other,
    name,
    reference,  // Anything else that can be assigned to. The engines allow a call.
    pattern,    // An array or an object.
    literal,
    unary,
    closed,  // An arrow function or a `yield`, which no operator can follow.
  };

  static constexpr uint32_t kNoPath = UINT32_MAX;

  // All that the rules around an expression need to know of it.
  struct Expression {
    Form form = Form::other;
    bool is_eval = false;
    uint32_t path = kNoPath;        // From here to its end, path_in() can read it.
    NameId unnamed = NameId::none;  // It is an anonymous function or class.
  };

  // What is before the value or the parameters of a member of an object or a class.
  struct Key {
    Token token;  // For an expression in brackets, its range.
    bool is_computed = false;
    bool is_path = true;
    bool is_static = false;
    const char* accessor = "";
    FunctionKind kind;

    bool needs_method() const { return *accessor != 0 || kind.is_async || kind.is_generator; }
  };

  bool at(Type type) const { return token_.type == type; }
  bool at(std::u16string_view word) const {
    return source_.substr(token_.start, token_.end - token_.start) == word;
  }
  bool at_identifier() const {
    return token_.is_name() && !(at(Type::await_word) && context_.is_async) &&
           !(at(Type::yield_word) && context_.is_generator);
  }
  bool at_async_function() const {
    return at(Type::async_word) && continues_with(peek(), Type::function_word);
  }
  static bool continues_with(const Token& token, Type type) {
    return token.type == type && !token.starts_line;
  }

  // Only after a word, where the lexer cannot be inside a regular expression or a template.
  Token peek() const { return Lexer(lexer_).next(); }
  Token take() {
    previous_end_ = token_.end;
    return std::exchange(token_, lexer_.next());
  }
  template <class Expected>
  bool eat(const Expected& expected) {
    if (!at(expected)) return false;
    take();
    return true;
  }
  template <class Expected>
  void expect(const Expected& expected) {
    require(eat(expected));
  }
  void require(bool fits) const {
    if (!fits) throw ParseFailure{.where = token_};
  }
  // Every cycle of rules passes through a call of this.
  void check_stack() const {
    if (stack_.is_reached()) throw ParseFailure{"nested too deeply for the stack that is left", token_};
  }
  // Items with commas between them and maybe after them, and the closing bracket.
  template <class Item>
  void list_until(Type closing, const Item& item) {
    while (!eat(closing)) {
      item();
      if (!at(closing)) expect(Type::comma);
    }
  }

  // parser_statements.cpp
  void statement(Place place, std::optional<uint32_t> first_label = {});
  void expression_or_label(Place place, uint32_t first_label);
  bool at_variables(bool is_in_for) const;
  void variables(Place place, In in);
  void block(bool resumes = false);
  void condition();
  void if_statement();
  void for_statement(uint32_t first_label);
  void awaiting_loop();
  void switch_statement();
  void try_statement();
  void with_statement();
  void return_statement();
  bool at_statement_end() const;
  void end_statement();

  // parser_modules.cpp
  void import_declaration();
  void export_declaration();
  void export_default();
  void module_name();
  void module_names();
  void module_source();

  // parser_expressions.cpp
  Expression expression(In in = In::allowed);
  Expression assignment(In in = In::allowed);
  Expression element(In in = In::allowed);
  Expression operation(In in);
  Expression operators(Expression first, In in);
  Expression yield_expression(In in);
  Expression unary();
  Expression postfix(Expression operand);
  Expression suffixes(Expression object, bool allows_calls = true);
  Expression primary();
  Expression identifier(const Token& name) const;
  Expression new_expression();
  std::optional<Expression> parentheses();
  void arguments();
  void array_literal();
  void template_literal();
  void require_target(const Expression& target) const;
  void name_after(Range path, const Expression& value);

  // parser_functions.cpp
  void function_declaration(Place place);
  Expression function_expression();
  FunctionKind function_keywords();
  Expression arrow_function(const PlanBuilder::Mark& start, size_t first_candidate, bool is_async, In in);
  void parameters_and_body(FunctionKind kind, NameId name);
  void function_body();
  void binding(Binding kind, In in = In::allowed);
  void property_binding(Binding kind);

  // parser_members.cpp
  void object_literal();
  void property();
  Expression class_definition(std::optional<Binding> declared = {});
  void class_member(NameId owner);
  Key member_key(bool is_in_class);
  void property_key(Key& key);
  bool at_key() const;
  PlanBuilder::Name name_of(const Key& key, NameId owner) const;

  std::u16string_view source_;
  bool is_module_;
  Lexer lexer_;
  PlanBuilder& builder_;
  FunctionKind context_;  // Says whether `await` and `yield` are operators.
  StackLimit stack_;
  Token token_;
  uint32_t previous_end_ = 0;
  // The names that would be parameters if the parentheses around them turned out to start an arrow function.
  std::vector<Token> candidates_;
};

}  // namespace jitscope::javascript
