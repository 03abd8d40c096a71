#pragma once

// Reads the ELF symbol table of the binary that contains V8.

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

// Returns the symbols for whose mangled name `kind_of` returns a kind. A stripped binary has none.
std::vector<TableSymbol> read_symbol_table(
    const std::function<std::optional<size_t>(std::string_view name)>& kind_of);

}  // namespace jitscope::v8
