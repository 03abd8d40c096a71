#include "javascript/test_runners.h"

namespace jitscope::javascript {
namespace {

constexpr size_t kNowhere = std::u16string_view::npos;

bool is_coverage_counter(std::string_view name, std::u16string_view source) {
  constexpr std::string_view kPrefix = "cov_";
  return name.starts_with(kPrefix) &&
         name.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz", kPrefix.size()) == kNowhere &&
         source.find(u"var gcv = \"__coverage__\"") != kNowhere;
}

// `before` ends with the brace that opens a function's body.
bool is_export_getter(std::u16string_view before) {
  constexpr std::u16string_view kAfterName = u"\", () => {";
  if (!before.ends_with(kAfterName)) return false;
  before.remove_suffix(kAfterName.size());
  return before.substr(0, before.rfind('"')).ends_with(u"__vite_ssr_exportName__(");
}

}  // namespace

std::vector<bool> find_tool_functions(const Plan& plan, std::u16string_view source) {
  std::vector<bool> found(plan.functions.size());
  for (const Plan::Edit& edit : plan.edits) {
    if (edit.kind != Plan::Kind::enter) continue;
    found[edit.function] = is_coverage_counter(plan.functions[edit.function].name, source) ||
                           is_export_getter(source.substr(0, edit.position));
  }
  return found;
}

bool is_part_of_vitest(std::string_view url) { return url.find("/vitest/dist/") != kNowhere; }

void ask_for_source_maps(const Script& script, std::u16string& rewritten) {
  if (!is_part_of_vitest(script.url)) return;
  const std::u16string_view text = rewritten.empty() ? script.source : rewritten;
  const size_t at = text.find(u"this.options.inlineSourceMap ? withInlineSourceMap(");
  if (at != kNowhere) rewritten = std::u16string(text).insert(at, insertion_of("true||"));
}

}  // namespace jitscope::javascript
