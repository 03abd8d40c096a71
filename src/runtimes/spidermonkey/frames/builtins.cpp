#include "spidermonkey/frames/builtins.h"

#include <dlfcn.h>
#include <js/Class.h>
#include <js/PropertySpec.h>
#include <jsfriendapi.h>

#include <algorithm>
#include <array>
#include <jitscope/jitscope.hpp>
#include <map>
#include <span>
#include <string>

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

// The distance to the next function, from the index of the unwind tables; 0 if none starts at `start`.
uint64_t size_of_function(uint64_t start) {
  struct Index {
    std::array<uint8_t, 4> version_and_encodings;
    int32_t tables;
    uint32_t count;
  };
  struct Entry {
    int32_t function;
    int32_t table;
  };
  constexpr std::array<uint8_t, 4> kUsual = {1, 0x1b, 0x03, 0x3b};
  dl_find_object library;
  if (_dl_find_object(reinterpret_cast<void*>(start), &library) != 0) return 0;
  const auto* index = static_cast<const Index*>(library.dlfo_eh_frame);
  if (index == nullptr || index->version_and_encodings != kUsual) return 0;
  const std::span entries(reinterpret_cast<const Entry*>(index + 1), index->count);
  const auto offset = static_cast<int64_t>(start - reinterpret_cast<uint64_t>(index));
  const auto next = std::partition_point(entries.begin(), entries.end(),
                                         [&](const Entry& entry) { return entry.function <= offset; });
  return next != entries.begin() && next != entries.end() && next[-1].function == offset
             ? next->function - offset
             : 0;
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
