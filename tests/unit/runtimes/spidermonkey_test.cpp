#include <gtest/gtest.h>

#include "spidermonkey/frames/frame_label.h"
#include "spidermonkey/frames/known_scripts.h"

namespace jitscope::spidermonkey {
namespace {

constexpr Columns kOld = Columns::code_points_from_0;

void note(std::string_view file, uint32_t first_line, auto source) {
  KnownScript::note(file, first_line, source, kOld);
}

std::string parsed(std::string_view text, Columns columns = kOld) {
  const FrameLabel label(text, columns);
  const jitscope_function& function = label.function();
  return std::string(function.name.data, function.name.size) + '|' +
         std::string(function.file.data, function.file.size) + '|' + std::to_string(function.line) + '|' +
         std::to_string(function.column) + (label.is_builtin() ? "|builtin" : "");
}

TEST(SpiderMonkeyLabels, GiveNameFileAndPlace) {
  EXPECT_EQ(parsed("work (file:///my%20app/a.js:3:13)"), "work|/my app/a.js|3|14");
  EXPECT_EQ(parsed("work (/copy (2)/a:b.js:3:0)"), "work|/copy (2)/a:b.js|3|1");
  EXPECT_EQ(parsed("/a.js:7:2"), "(anonymous)|/a.js|7|3");
  EXPECT_EQ(parsed("/a.js"), "(top level)|/a.js|1|1");
  EXPECT_EQ(parsed("/script (copy)"), "(top level)|/script (copy)|1|1");
  EXPECT_EQ(parsed("map (self-hosted:180:17)"), "map|self-hosted|180|18|builtin");
  EXPECT_EQ(parsed("wasm-function[0] (/a.js:33)"), "wasm-function[0]|/a.js|0|0");
  EXPECT_EQ(parsed("fast entry trampoline (in wasm)"), "fast entry trampoline|in wasm|0|0|builtin");
}

TEST(SpiderMonkeyLabels, DropWhatTheEngineAddsToAName) {
  EXPECT_EQ(parsed("outer/inner (a:1:0)"), "inner|a|1|1");
  EXPECT_EQ(parsed("outer/result< (a:1:0)"), "(anonymous)|a|1|1");
  EXPECT_EQ(parsed("Old.prototype.method (a:1:0)"), "Old.method|a|1|1");
  EXPECT_EQ(parsed("routes[\"a/b\"] (a:1:0)"), "routes[\"a/b\"]|a|1|1");
}

TEST(SpiderMonkeyLabels, NameAMethodsClassInEitherEncodingAndAnyLineEnding) {
  note("utf8.js", 1, std::string_view(";\r\n;\r/* \U0001F642 */ class Bär { get n() {} }"));
  note("utf16.js", 11, std::u16string_view(u";\r\n;\u2028/* \U0001F642 */ class Bär { get n() {} }"));
  EXPECT_EQ(parsed("get n (utf8.js:3:25)"), "get Bär.n|utf8.js|3|26");
  EXPECT_EQ(parsed("get n (utf16.js:13:25)"), "get Bär.n|utf16.js|13|26");
  EXPECT_EQ(parsed("other (utf8.js:1:0)"), "other|utf8.js|1|1");
  EXPECT_EQ(parsed("other (utf8.js:9:25)"), "other|utf8.js|9|26");
}

TEST(SpiderMonkeyLabels, CountUtf16UnitsFromOneInLaterVersions) {
  constexpr Columns kNew = Columns::utf16_from_1;
  KnownScript::note("new8.js", 1, std::string_view("/*😀😀😀😀😀😀*/class A{m(){}}f=()=>0"), kNew);
  KnownScript::note("new16.js", 1, std::u16string_view(u"/*😀😀😀😀😀😀*/class A{m(){}}f=()=>0"), kNew);
  for (const std::string file : {"new8.js", "new16.js"}) {
    EXPECT_EQ(parsed("m (" + file + ":1:26)", kNew), "A.m|" + file + "|1|26");
    EXPECT_EQ(parsed("f (" + file + ":1:33)", kNew), "f|" + file + "|1|33");
  }
}

TEST(SpiderMonkeyLabels, NameNoClassIfTwoScriptsShareAName) {
  note("twice.js", 1, std::string_view("class A { m() {} }"));
  note("twice.js", 1, std::string_view("class A { m() {} }"));
  EXPECT_EQ(parsed("m (twice.js:1:11)"), "A.m|twice.js|1|12");
  note("twice.js", 1, std::string_view("class B { m() {} }"));
  EXPECT_EQ(parsed("m (twice.js:1:11)"), "m|twice.js|1|12");
}

TEST(SpiderMonkeyLabels, SplitNameFromFileWhenBothHaveBrackets) {
  EXPECT_EQ(parsed("parse (large) (unknown.js:1:2)"), "parse (large)|unknown.js|1|3");
  EXPECT_EQ(parsed("a (b) (/copy (2)/a.js line 3 > eval:1:2)"), "a (b)|/copy (2)/a.js line 3 > eval|1|3");
  note("/sad :( (x/a.js", 1, std::string_view());
  EXPECT_EQ(parsed("open ( (/sad :( (x/a.js:1:2)"), "open (|/sad :( (x/a.js|1|3");
}

TEST(SpiderMonkeyLabels, KeepAQuotedNameWhole) {
  note("routes.js", 1, std::string_view(R"(x = { 'GET /users'() {}, "text/html": () => 0, get 'a<'() {} })"));
  for (const std::string name : {"GET /users", "text/html", "get a<"})
    EXPECT_EQ(parsed(name + " (routes.js:1:0)"), name + "|routes.js|1|1");
  EXPECT_EQ(parsed("outer/inner (routes.js:1:0)"), "inner|routes.js|1|1");
}

TEST(SpiderMonkeyLabels, RestoreALongFileNameUnlessTwoAreCutAlike) {
  const std::string cut = '/' + std::string(199, 'x');
  note(cut + "/a.js", 1, std::string_view());
  EXPECT_EQ(parsed("f (" + cut + ":1:0)"), "f|" + cut + "/a.js|1|1");
  note(cut + "/b.js", 1, std::string_view());
  EXPECT_EQ(parsed("f (" + cut + ":1:0)"), "f|" + cut + "|1|1");
}

TEST(SpiderMonkeyBailouts, GiveReasonAndLine) {
  const Bailout bailout = parse_bailout("Overflow at Add on line 12 of /a of b.js:9").value_or(Bailout());
  EXPECT_EQ(std::tie(bailout.reason, bailout.file, bailout.line), std::tuple("Overflow", "/a of b.js", 12U));
  EXPECT_FALSE(parse_bailout("something else"));
}

}  // namespace
}  // namespace jitscope::spidermonkey
