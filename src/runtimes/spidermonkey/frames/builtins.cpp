#include "spidermonkey/frames/builtins.h"

#include <js/Class.h>
#include <js/PropertySpec.h>
#include <jsfriendapi.h>

#include <jitscope/jitscope.hpp>
#include <map>
#include <string>

#include "spidermonkey/frames/function_size.h"

namespace jitscope::spidermonkey {
namespace {

using Names = std::map<uint64_t, std::string>;  // By address. Empty for code that several functions share.

void add_functions(const JSFunctionSpec* function, const std::string& scope, Names& names) {
  for (; function != nullptr && function->name; ++function) {
    if (function->call.op == nullptr || function->name.isSymbol()) continue;
    const auto [entry, is_new] =
        names.try_emplace(reinterpret_cast<uint64_t>(function->call.op), scope + function->name.string());
    if (!is_new && !entry->second.starts_with(scope)) entry->second.clear();  // In one scope it is an alias.
  }
}

}  // namespace

void announce_builtins() {
  Names names;
  for (int key = JSProto_Null + 1; key < JSProto_LIMIT; ++key) {
    const JSClass* type = js::ProtoKeyToClass(static_cast<JSProtoKey>(key));
    if (type == nullptr || type->spec == nullptr) continue;
    add_functions(type->spec->constructorFunctions, std::string(type->name) + '.', names);
    add_functions(type->spec->prototypeFunctions, std::string(type->name) + ".prototype.", names);
  }
  const ExistingCode existing;
  for (const auto& [start, name] : names) {
    const jitscope_code code{.struct_size = sizeof code,
                             .start = start,
                             .size = size_of_function(start),
                             .kind = JITSCOPE_CODE_STUB,
                             .tier = text("builtin"),
                             .function = {text(name)}};
    if (!name.empty() && code.size > 0) jitscope_code_added(&code);
  }
}

}  // namespace jitscope::spidermonkey
