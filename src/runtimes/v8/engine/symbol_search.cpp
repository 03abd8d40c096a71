#include "v8/engine/symbol_search.h"

#include <dlfcn.h>

#include <algorithm>

#include "common/symbol_table.h"
#include "v8/engine/engine.h"

namespace jitscope::v8 {

void SymbolSearch::add(void** slot, std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    if (*slot == nullptr) *slot = dlsym(RTLD_DEFAULT, name.c_str());
  }
  if (*slot != nullptr) return;
  for (const std::string& name : names) hidden_[name] = missing_.size();
  missing_.push_back(slot);
}

bool SymbolSearch::finish() {
  if (missing_.empty()) return true;
  const auto index_of = [&](std::string_view name) -> std::optional<size_t> {
    const auto found = hidden_.find(name);
    return found != hidden_.end() ? std::optional(found->second) : std::nullopt;
  };
  const auto* library = reinterpret_cast<void*>(engine().current_isolate);
  for (const runtimes::TableSymbol& symbol : runtimes::read_symbol_table(library, index_of))
    *missing_[symbol.kind] = reinterpret_cast<void*>(symbol.address);
  return std::ranges::none_of(missing_, [](void** slot) { return *slot == nullptr; });
}

}  // namespace jitscope::v8
