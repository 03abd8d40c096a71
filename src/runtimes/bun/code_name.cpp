#include "bun/code_name.h"

#include <algorithm>
#include <array>

namespace jitscope::bun {
namespace {

struct Tier {
  std::string_view prefix;
  std::string_view name;
};

constexpr std::string_view kRegexp = "regexp";

constexpr auto kTiers = std::to_array<Tier>({{"JSC-Baseline: ", "baseline"},
                                             {"JSC-DFG: ", "dfg"},
                                             {"JSC-FTL: ", "ftl"},
                                             {"JSC-WasmBBQ: ", "wasm-bbq"},
                                             {"JSC-WasmOMG: ", "wasm-omg"},
                                             {"JSC-YarrJIT: ", kRegexp}});

}  // namespace

CodeName parse_code_name(std::string_view text) {
  const auto* tier =
      std::ranges::find_if(kTiers, [&](const Tier& each) { return text.starts_with(each.prefix); });
  if (tier == kTiers.end()) {
    constexpr std::string_view kEngine = "JSC-";
    constexpr std::string_view kNoName = ": unspecified";
    if (text.starts_with(kEngine)) text.remove_prefix(kEngine.size());
    if (text.ends_with(kNoName)) text.remove_suffix(kNoName.size());
    return {.name = std::string(text)};
  }
  text.remove_prefix(tier->prefix.size());
  CodeName code{.kind = JITSCOPE_CODE_FUNCTION, .tier = tier->name, .name = std::string(text)};
  const size_t hash = text.rfind('#');
  if (tier->name == kRegexp) {
    code.name.insert(0, "RegExp ");
  } else if (hash == 0) {
    code.name.insert(0, "(anonymous)");
  } else if (text.starts_with("<name not materialized>#")) {
    code.name.replace(0, hash, "(cached)");
    code.is_from_cache = true;
  } else if (text.starts_with('/')) {
    code.name = "(top level)";
    code.file = text.substr(0, hash);
  }
  return code;
}

}  // namespace jitscope::bun
