#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace jitscope::v8 {

struct TableSymbol {
  size_t kind = 0;
  uint64_t address = 0;
  uint64_t size = 0;
};

// The symbols of V8's binary whose mangled names `kind_of` gives a kind. There are none if it is stripped.
std::vector<TableSymbol> read_symbol_table(
    const std::function<std::optional<size_t>(std::string_view name)>& kind_of);

}  // namespace jitscope::v8
