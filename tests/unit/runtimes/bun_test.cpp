#include <gtest/gtest.h>

#include "bun/code_name.h"

namespace jitscope::bun {
namespace {

std::string described(std::string_view text) {
  const CodeName code = parse_code_name(text);
  return (code.kind == JITSCOPE_CODE_FUNCTION ? "function|" : "stub|") + std::string(code.tier) + '|' +
         code.name + '|' + std::string(code.file);
}

TEST(BunCodeName, TellsFunctionsFromStubs) {
  EXPECT_EQ(described("JSC-FTL: parse#CnxILP"), "function|ftl|parse#CnxILP|");
  EXPECT_EQ(described("JSC-Baseline: a b: c#EQChXB"), "function|baseline|a b: c#EQChXB|");
  EXPECT_EQ(described("JSC-DFG: #EX3gkM"), "function|dfg|(anonymous)#EX3gkM|");
  EXPECT_EQ(described("JSC-DFG: #secret#EX3gkM"), "function|dfg|#secret#EX3gkM|");
  EXPECT_EQ(described("JSC-DFG: /app/#1/main.ts#B9nmII"), "function|dfg|(top level)|/app/#1/main.ts");
  EXPECT_EQ(described("JSC-DFG: <name not materialized>#AZHVvP"), "function|dfg|(cached)#AZHVvP|");
  EXPECT_EQ(described("JSC-YarrJIT: /a#b/"), "function|regexp|RegExp /a#b/|");
  EXPECT_EQ(described("JSC-DFGOSRExit: unspecified"), "stub|builtin|DFGOSRExit|");
  EXPECT_EQ(described("JSC-InlineCache: VirtualCall"), "stub|builtin|InlineCache: VirtualCall|");
  EXPECT_EQ(described(""), "stub|builtin||");
}

}  // namespace
}  // namespace jitscope::bun
