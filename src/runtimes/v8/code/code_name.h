#pragma once

// Parses the name in a code event, such as "JS:*parse /app/my file.js:12:17".

#include <jitscope/jitscope.h>

#include <optional>
#include <string>
#include <string_view>

#include "v8/engine/engine.h"

namespace jitscope::v8 {

namespace tier {
constexpr std::string_view kInterpreter = "interpreter";
constexpr std::string_view kBaseline = "baseline";
constexpr std::string_view kMaglev = "maglev";
constexpr std::string_view kTurbofan = "turbofan";
constexpr std::string_view kRegexp = "regexp";
constexpr std::string_view kWasmLiftoff = "wasm-liftoff";
constexpr std::string_view kWasmTurbofan = "wasm-turbofan";
constexpr std::string_view kBuiltin = "builtin";
}  // namespace tier

struct CodeName {
  jitscope_code_kind kind = JITSCOPE_CODE_STUB;
  std::string_view tier = tier::kBuiltin;
  bool is_embedded = false;  // Part of the block of builtins in V8's binary.
  std::string name;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// Names and paths can both hold spaces, so without the script's name the split between them is a guess.
CodeName parse_code_name(std::string_view text, CodeEvent::CodeType type, bool has_script,
                         std::optional<std::string_view> script_name = {});

}  // namespace jitscope::v8
