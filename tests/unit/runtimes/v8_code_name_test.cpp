#include <gtest/gtest.h>

#include "v8/code/code_name.h"

namespace jitscope::v8 {
namespace {

using Type = CodeEvent::CodeType;

std::string describe(const CodeName& code) {
  return std::string(code.tier) + '|' + code.name + '|' + code.file + '|' + std::to_string(code.line) + '|' +
         std::to_string(code.column);
}

std::string function(std::string_view text, std::optional<std::string_view> script = {},
                     Type type = Type::machine) {
  return describe(parse_code_name(text, type, true, script));
}

TEST(CodeName, KnowsEveryTierMark) {
  EXPECT_EQ(function("JS:~f /a.js:1:2"), "interpreter|f|/a.js|1|2");
  EXPECT_EQ(function("JS:^f /a.js:1:2"), "baseline|f|/a.js|1|2");
  for (const std::string mark : {"+", "+'", "o+", "o+'"})
    EXPECT_EQ(function("JS:" + mark + "f /a.js:1:2"), "maglev|f|/a.js|1|2");
  for (const std::string mark : {"*", "*'", "o*"})
    EXPECT_EQ(function("JS:" + mark + "f /a.js:1:2"), "turbofan|f|/a.js|1|2");
  EXPECT_EQ(function("JS:*star /a.js:1:2", {}, Type::bytecode), "interpreter|*star|/a.js|1|2");
}

TEST(CodeName, SplitsNameFromFileWhenBothHaveSpaces) {
  EXPECT_EQ(function("JS:~a / b my file.js:3:4", "my file.js"), "interpreter|a / b|my file.js|3|4");
  EXPECT_EQ(function("JS:~get size /my dir/a.js:3:4"), "interpreter|get size|/my dir/a.js|3|4");
  EXPECT_EQ(function("JS:~a b :3:4", ""), "interpreter|a b||3|4");
  EXPECT_EQ(function("JS:~f /unread.js:3:4", ""), "interpreter|f|/unread.js|3|4");
  EXPECT_EQ(function("JS:~f file:///my%20dir/a.mjs?v=1:3:4"), "interpreter|f|/my dir/a.mjs|3|4");
  EXPECT_EQ(function("JS:~f host:80:3:4", "host:80"), "interpreter|f|host:80|3|4");
}

TEST(CodeName, NamesWhatHasNoName) {
  EXPECT_EQ(function("JS:~ /a.js:1:1"), "interpreter|(top level)|/a.js|1|1");
  EXPECT_EQ(function("Script:~ node:fs", "node:fs"), "interpreter|(top level)|node:fs|1|1");
  EXPECT_EQ(function("JS:~ /a.js:5:9"), "interpreter|(anonymous)|/a.js|5|9");
}

TEST(CodeName, ReadsNode18WhichHasNoColumns) {
  EXPECT_EQ(function("LazyCompile:*f /a.js:3"), "turbofan|f|/a.js|3|0");
}

TEST(CodeName, ReadsCodeThatIsNotJavaScript) {
  const auto other = [](std::string_view text, Type type = Type::machine) {
    return parse_code_name(text, type, false);
  };
  EXPECT_EQ(other("RegExp:a+b").name, "RegExp /a+b/");
  EXPECT_EQ(other("RegExp.< src: 'a'+b' flags: 'gi'").name, "RegExp /a'+b/");
  EXPECT_EQ(describe(other("JS:my-fn-12-liftoff", Type::wasm)), "wasm-liftoff|my-fn||0|0");
  EXPECT_EQ(other("JS:wasm-to-js-<anonymous>-turbofan", Type::wasm).kind, JITSCOPE_CODE_STUB);
  EXPECT_EQ(other("Builtin:LoadIC").kind, JITSCOPE_CODE_STUB);
  EXPECT_EQ(other("BytecodeHandler:Add").kind, JITSCOPE_CODE_DISPATCH);
}

}  // namespace
}  // namespace jitscope::v8
