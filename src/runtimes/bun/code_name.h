#pragma once

// Parses a name in JavaScriptCore's jitdump, such as "JSC-FTL: parse#CnxILP".

#include <jitscope/jitscope.h>

#include <string>
#include <string_view>

namespace jitscope::bun {

struct CodeName {
  jitscope_code_kind kind = JITSCOPE_CODE_STUB;
  std::string_view tier = "builtin";
  std::string name;  // A function keeps the hash of its source, since nothing else tells namesakes apart.
  std::string_view file;       // Only the top level of a module has one. It is a part of the text.
  bool is_from_cache = false;  // The engine has not decoded its name from a bytecode cache.
};

CodeName parse_code_name(std::string_view text);

}  // namespace jitscope::bun
