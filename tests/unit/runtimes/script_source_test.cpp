#include "common/script_source.h"

#include <gtest/gtest.h>

#include "support/random.h"

namespace jitscope::runtimes {
namespace {

std::u16string widened(std::string_view text) { return {text.begin(), text.end()}; }

std::string url_in(std::string_view source) {
  std::string url = source_map_url_in({.latin1 = source});
  EXPECT_EQ(source_map_url_in({.utf16 = widened(source)}), url);
  return url;
}

TEST(SourceMapComment, IsFoundInEachFormThatToolsWrite) {
  for (const char* source :
       {"f();\n//# sourceMappingURL=my app.map", "f();\r\n//# sourceMappingURL=my app.map \r\n\r\n",
        "f();\r//@ sourceMappingURL=my app.map\r", "f('/');//# sourceMappingURL=my app.map\n",
        "f();\n/*# sourceMappingURL=my app.map */\n", "f();\n/*\n//# sourceMappingURL=my app.map\n*/\n",
        "//# sourceMappingURL=old.map\n//# sourceMappingURL=my app.map\n//# debugId=1\n/* end */"}) {
    EXPECT_EQ(url_in(source), "my app.map") << source;
  }
  EXPECT_EQ(url_in(R"(//# sourceMappingURL=data:,{"a":1})"), R"(data:,{"a":1})");
}

TEST(SourceMapComment, IsNotTakenFromAStringOrFromBeforeCode) {
  for (const char* source :
       {"", "x", "*/", "sourceMappingURL=a", "// sourceMappingURL=a", "/*# sourceMappingURL=a",
        "write('//# sourceMappingURL=' + name);", "write(`\n//# sourceMappingURL=${name}`);",
        "//# sourceMappingURL=first.map\nsecond();", "//# sourceMappingURL=a\n/* b */ c(); /* d */"}) {
    EXPECT_EQ(url_in(source), "") << source;
  }
}

// `^` is before the start of the written function, and `%` before that of the body.
std::string written(std::string source) {
  const size_t expected = source.find('^');
  std::erase(source, '^');
  const auto start = static_cast<int64_t>(source.find('%'));
  std::erase(source, '%');
  const auto found = written_function_at({.latin1 = source}, start);
  EXPECT_EQ(written_function_at({.utf16 = widened(source)}, start).has_value(), found.has_value());
  if (!found) return "none";
  EXPECT_EQ(found->start, expected) << source;
  return found->name;
}

TEST(AsyncBody, LeadsToTheFunctionThatWasWritten) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"load", "function load^(a = f(')')) {\r\n  return __awaiter(this, void 0, void 0, function* %() {"},
      {"load",
       "class A { static load^(a) { const s = { x: 1 }; return tslib_1.__awaiter(this, arguments, Promise, "
       "function* %("},
      {"#load", "class A { #load^() { return (0, tslib_1.__awaiter)(this, void 0, void 0, function* %("},
      {"items", "items^(n_1) { return __asyncGenerator(this, arguments, function* items_1%(n) {"},
      {"load", "const load = ^(a, b) => __async(null, null, function* %() {"},
      {"load", "x = { load: ^a => __awaiter$1(void 0, void 0, void 0, function* %() {"},
      {"(anonymous)", "run(x ? y : ^() => __awaiter(this, void 0, void 0, function* %() {"},
      {"A.load",
       "A.prototype.load = function ^() { return __awaiter(_this, void 0, void 0, function () { var i; "
       "return __generator(this, function %(_a) {"},
      {"n", "function n^(t){return r(this,void 0,void 0,(function*%(){"},
      {"load", "function load^() { return /*#__PURE__*/ _async_to_generator(function* %() {"},
      {"load",
       "load = ^() => /*jitscope:9*/{$jitscopeEnter(1);try{return __async(this, null, function* %() {"},
      {"none", "function f() { return co(function* %() {"},
      {"none", "function f() { return each(this, null, function %() {"},
      {"none", "function f() { return each(list, null, function* %() {"},
      {"none", "function f() { if (x) { return __awaiter(this, void 0, void 0, function* %() {"},
      {"none", "function f() { x = __awaiter(this, void 0, void 0, function* %() {"},
      {"none", "return __awaiter(this, void 0, void 0, function* %() {"}};
  for (const auto& [name, source] : cases) EXPECT_EQ(written(source), name) << source;
}

TEST(AsyncBody, IsFoundAfterAnyCodeAndNeverLeadsForward) {
  constexpr std::array kTokens = {"(", ")", "{", "}",   "/*",      "*/",        "'",       ",",   "=>",
                                  "=", ".", " ", "try", "return ", "function*", "__async", "this"};
  testing::Random random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string noise;
    while (!random.one_in(20)) noise += kTokens[random.below(kTokens.size())];
    ASSERT_EQ(written(noise + ";function f^() { return __async(this, null, function* %() {"), "f") << noise;
    const std::string source = noise + "return __async(this, null, function* (";
    const auto found = written_function_at({.latin1 = source}, std::ssize(source) - 1);
    ASSERT_LE(found ? found->start : 0, noise.size()) << noise;
  }
}

}  // namespace
}  // namespace jitscope::runtimes
