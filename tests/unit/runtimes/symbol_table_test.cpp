#include "common/symbol_table.h"

#include <gtest/gtest.h>

namespace jitscope::runtimes {
namespace {

// The linker stores the first name as the end of the second.
int hidden_function() __asm__("jitscope_hidden_function");
[[gnu::used, gnu::retain]] int its_initialiser() __asm__("_GLOBAL__sub_I_jitscope_hidden_function");
int hidden_function() { return 1; }
int its_initialiser() { return 2; }

TEST(SymbolTable, FindsAHiddenFunctionWhoseNameEndsAnother) {
  const auto* function = reinterpret_cast<const void*>(hidden_function);
  const auto symbols = read_symbol_table(function, [](std::string_view name) {
    return name == "jitscope_hidden_function" ? std::optional<size_t>(7) : std::nullopt;
  });
  ASSERT_EQ(symbols.size(), 1U);
  EXPECT_EQ(symbols[0].address, reinterpret_cast<uint64_t>(function));
  EXPECT_EQ(symbols[0].kind, 7U);
}

}  // namespace
}  // namespace jitscope::runtimes
