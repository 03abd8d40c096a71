#include "javascript/parser.h"

namespace jitscope::javascript {

void Parser::import_declaration() {
  take();
  if (at(Type::string)) return module_source();
  // In `import source from "x"`, the word is no phase but the name.
  if (at(u"source") || at(u"defer")) {
    Lexer ahead = lexer_;
    const Token next = ahead.next();
    if (next.type == Type::star || (next.is_name() && ahead.next().type != Type::string)) take();
  }
  const bool has_default = at_identifier();
  if (has_default) take();
  if (!has_default || eat(Type::comma)) {
    if (eat(Type::star)) {
      expect(u"as");
      module_name();
    } else {
      module_names();
    }
  }
  expect(u"from");
  module_source();
}

void Parser::export_declaration() {
  take();
  if (eat(Type::default_word)) return export_default();
  if (eat(Type::star)) {
    if (eat(u"as")) module_name();
    expect(u"from");
    return module_source();
  }
  if (at(Type::left_brace)) {
    module_names();
    return eat(u"from") ? module_source() : end_statement();
  }
  require(at_variables(false) || at(Type::function_word) || at_async_function() || at(Type::class_word));
  statement(Place::block);
}

void Parser::export_default() {
  const bool is_declaration = at(Type::function_word) || at_async_function() || at(Type::class_word);
  const Expression value = is_declaration ? primary() : assignment();
  if (value.unnamed != NameId::none) builder_.rename(value.unnamed, {"default"});
  if (!is_declaration) end_statement();
}

void Parser::module_name() {
  require(token_.is_word() || at(Type::string));
  take();
}

void Parser::module_names() {
  expect(Type::left_brace);
  list_until(Type::right_brace, [&] {
    module_name();
    if (eat(u"as")) module_name();
  });
}

void Parser::module_source() {
  expect(Type::string);
  // Node 20 and older have `assert` for attributes.
  if (eat(Type::with_word) || (!token_.starts_line && eat(u"assert"))) {
    expect(Type::left_brace);
    list_until(Type::right_brace, [&] {
      module_name();
      expect(Type::colon);
      expect(Type::string);
    });
  }
  end_statement();
}

}  // namespace jitscope::javascript
