#include <algorithm>
#include <cstdlib>

#include "javascript/planner.h"
#include "targets.h"

namespace jitscope::fuzz {
namespace {

using javascript::Plan;

void check(bool holds) {
  if (!holds) std::abort();
}

// What parses must still parse with its hooks, and have the same functions on the same lines.
void rewrite(std::string_view input, bool is_module) {
  // A string has room behind its end. Bytes from 0x80 become 0x2000 and up, which has spaces and line breaks.
  std::vector<char16_t> units(input.size());
  std::transform(input.begin(), input.end(), units.begin(),
                 [](unsigned char byte) { return byte < 0x80 ? byte : 0x2000 + byte - 0x80; });
  const std::u16string_view source(units.data(), units.size());
  const Plan plan = javascript::plan_script(source, is_module);
  if (!plan.failure.empty() || javascript::clashes_with_hooks(source)) return;
  check(std::ranges::is_sorted(plan.edits, {}, &Plan::Edit::position));

  const std::vector<uint32_t> ids(plan.functions.size(), 1);
  const Plan again = javascript::plan_script(plan.apply(source, ids), is_module);
  if (again.failure.starts_with("nested too deeply")) return;
  check(again.failure.empty());
  check(
      std::ranges::equal(plan.functions, again.functions, {}, &Plan::Function::line, &Plan::Function::line));
}

}  // namespace

std::vector<Target> javascript_targets() {
  return {{"javascript",
           {[](std::string_view input) { rewrite(input, false); },
            [](std::string_view input) { rewrite(input, true); }}}};
}

}  // namespace jitscope::fuzz
