#pragma once

// Reads the ELF symbol table of an engine's binary, which has the symbols that it does not export.

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace jitscope::runtimes {

struct TableSymbol {
  size_t kind = 0;
  uint64_t address = 0;
  uint64_t size = 0;
};

// Returns the symbols for whose mangled name `kind_of` returns a kind. A stripped binary has none.
// `inside` is any address in the binary.
std::vector<TableSymbol> read_symbol_table(
    const void* inside, const std::function<std::optional<size_t>(std::string_view name)>& kind_of);

}  // namespace jitscope::runtimes
