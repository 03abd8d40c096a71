#include "javascript/planner.h"

#include "javascript/names.h"
#include "javascript/parser.h"

namespace jitscope::javascript {
namespace {

std::string describe(const ParseFailure& failure, std::u16string_view source) {
  constexpr size_t kLongestQuote = 20;
  LineCounter lines(source);
  lines.move_to(failure.where.start);
  const std::string place =
      " at line " + std::to_string(lines.line()) + ", column " + std::to_string(lines.column());
  if (failure.cause != nullptr) return failure.cause + place;
  if (failure.where.start == source.size()) return "unexpected end" + place;
  return "unexpected `" + printable(slice(source, failure.where).substr(0, kLongestQuote)) + '`' + place;
}

}  // namespace

Plan plan_script(std::u16string_view source, bool is_module) {
  try {
    PlanBuilder builder(source);
    Parser(source, is_module, builder).script();
    return std::move(builder).finish();
  } catch (const ParseFailure& failure) {
    return {.failure = describe(failure, source)};
  }
}

}  // namespace jitscope::javascript
