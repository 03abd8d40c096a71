#include "v8/engine/quiet_flags.h"

#include <algorithm>
#include <vector>

#include "v8/engine/engine.h"
#include "v8/engine/hidden_symbols.h"

namespace jitscope::v8 {

bool can_turn_off_quietly() {
  return engine().turn_off_flag != nullptr ||
         (engine().set_flags != nullptr && !hidden_symbols().flag_values.empty());
}

// Setting a flag shows which byte holds it, and setting it back restores the hash. Then we write the bytes.
std::vector<FlagValue> turn_off_quietly(const std::vector<Flag>& flags) {
  if (engine().turn_off_flag != nullptr) {
    for (const Flag& flag : flags) engine().turn_off_flag(flag.name);
    return {};
  }
  const std::span<uint8_t> values = hidden_symbols().flag_values;
  const std::vector<uint8_t> before(values.begin(), values.end());
  std::vector<FlagValue> found;
  for (const auto& [name, is_number] : flags) {
    engine().set_flags((is_number ? "--" + name + "=0" : "--no-" + name).c_str());
    const auto [changed, old] = std::mismatch(values.begin(), values.end(), before.begin());
    if (changed == values.end()) continue;
    // Before Node 24, the flags that depend on this one go off too, and stay off when it is set back.
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] == 0 && before[i] != 0) found.push_back({&values[i], before[i]});
    }
    engine().set_flags(("--" + name + (is_number ? '=' + std::to_string(*old) : "")).c_str());
    std::ranges::copy(before, values.begin());
  }
  // V8 works the hash out when it is next asked for.
  uint32_t (*version_tag)() = nullptr;
  if (bind(version_tag, {"_ZN2v814ScriptCompiler20CachedDataVersionTagEv"})) version_tag();
  for (const FlagValue& flag : found) *flag.byte = 0;
  return found;
}

}  // namespace jitscope::v8
