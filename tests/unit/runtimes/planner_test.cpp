#include "javascript/planner.h"

#include <gmock/gmock.h>
#include <pthread.h>

#include <functional>

#include "common/flat_string.h"

namespace jitscope::javascript {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

constexpr bool kModule = true;

std::u16string wide(std::string_view ascii) { return {ascii.begin(), ascii.end()}; }

// `marked` is a script with its edits in it, each as `@` and a sign.
void expect_edits(std::string_view marked, bool is_module = false) {
  constexpr std::string_view kSigns = "{}<>sr)];RStfiI";  // In the order of Plan::Kind.
  std::string text;
  for (size_t i = 0; i < marked.size(); ++i) marked[i] == '@' ? void(++i) : text.push_back(marked[i]);
  const Plan plan = plan_script(wide(text), is_module);
  EXPECT_EQ(plan.failure, "") << text;
  for (size_t i = plan.edits.size(); i-- > 0;)
    text.insert(plan.edits[i].position, {'@', kSigns[static_cast<size_t>(plan.edits[i].kind)]});
  EXPECT_EQ(text, marked);
}

std::vector<std::string> each(std::string Plan::Function::*field, std::u16string_view source,
                              bool is_module) {
  const Plan plan = plan_script(source, is_module);
  EXPECT_EQ(plan.failure, "") << runtimes::to_utf8({.utf16 = source});
  std::vector<std::string> values;
  values.reserve(plan.functions.size());
  for (const Plan::Function& function : plan.functions) values.push_back(function.*field);
  return values;
}

auto names(std::u16string_view source, bool is_module = false) {
  return each(&Plan::Function::name, source, is_module);
}
auto problems(std::u16string_view source) { return each(&Plan::Function::problem, source, false); }
std::string failure(std::string_view source) { return plan_script(wide(source), false).failure; }

std::string repeated(std::string_view text, size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

void run_on_small_stack(std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{256} << 10);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &body), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Plan, InsertsOnlyIntoTheFunctionsThatHaveANumber) {
  const std::u16string source = u"x=>1;y=>2";
  const std::u16string traced = plan_script(source, false).apply(source, std::vector<uint32_t>{7, 0});
  EXPECT_EQ(
      traced,
      u"x=> /*jitscope:30*/{$jitscopeEnter(7);try{return 1 /*jitscope:28*/}finally{$jitscopeLeave(7)}};y=>2");
  EXPECT_TRUE(clashes_with_hooks(traced));
  EXPECT_FALSE(clashes_with_hooks(u"jitscope, jitscope"));
}

TEST(Planner, WrapsEachBodyAfterItsDirectives) {
  expect_edits("function f(a = () => @<1@>) {@{@}}");
  expect_edits("function f() { 'use strict'; 'more'@{\n 'no'.directive; 'nor this' @}}");
  expect_edits("a => @<b => @<({})@>@>, async (c, ...d) => {@{@}}");
  expect_edits("a ? b => @<c@> : d => @<e ? f : g@>");
  expect_edits("for (let f = a => @<b@>; ;); for (var g = a => @<b@> in c);");
  expect_edits("class A { static { } #a = () => @<#a in b@>\n static async *#b() {@{@}} get\n *c() {@{@}} }");
}

TEST(Planner, MarksWhereAFunctionSuspendsAndResumes) {
  expect_edits("async a => @<@rawait @s-b.c@] + @rawait @s@rawait @sd@]@]@>");
  expect_edits("function* f() {@{ @ryield* @sa@], [@ryield@s@]]; @ryield@s@]@;\n(b) @}}");
  expect_edits("async function* f() {@{ return @Sa, b@]@; @}}");
  expect_edits("function* f() {@{ try {} catch ({ a }) {@R} finally {@R} @}}");
  expect_edits("function f() {@{ try {} catch {} finally {} @}}");
  expect_edits("async () => {@{@ta: b: for await (async of @sc@)) @icontinue a;@I@f@}}");
  expect_edits("async () => {@{ class A { [@rawait @sa@]] = await } @}}");
  expect_edits("await a; for await (b of c) d => @<e@>", kModule);
}

TEST(Planner, TellsRegularExpressionsAndTemplatesFromCode) {
  expect_edits("if (a) /=> [/]\\/'/.test(b); (a) / (b => @<c@>) / d; a++ / (b => @<c@>) / d");
  expect_edits("{} /a => b/; x = {} / (a => @<b@>) / c; x = /=>/; x /= (a => @<b@>) / c");
  expect_edits("function* f() {@{ @ryield @s/'/@]; @}} yield / (a => @<b@>) / c");
  expect_edits("`a => b \\${ ${`${{ a() {@{@}} }}}`} ${a => @<b@>}`; 'a => \\\r\nb'; a?.5:b?.[0]?.(c)");
}

TEST(Planner, KnowsHtmlCommentsOnlyInScripts) {
  expect_edits("#!a => b\nx <!-- a => b\n /* */ --> a => b\nx --> (a => @<b@>)");
  expect_edits("x <!--y, a => @<b@>", kModule);
}

TEST(Planner, TakesContextualWordsForNamesWhereTheyAre) {
  expect_edits("function f(let, yield, await) {@{ let = yield * await (async); await: for (let in of); @}}");
  expect_edits(
      "async\nfunction f() {@{ await (a) @}} async(a); async => @<await (a)@>; for (async of => @<1@>;;);");
  expect_edits("using\na; using[a]; for (using of a); for (using of = a;;); { using a = b } if (a) let\nb");
  expect_edits(
      "({ get, set: 1, async() {@{@}}, get get() {@{@}}, async *async() {@{@}}, if: 010.a }); return");
}

TEST(Planner, ReadsImportsAndExports) {
  EXPECT_THAT(names(uR"(import 'a'; import a, * as b from 'a' with { type: 'json' }
                        import { default as c, 'd e' as d, } from 'a'; import source from 'a'
                        import source e from 'a'; import.meta.f = () => import('a', {})
                        export * as 'g' from 'a'; export { a as if }; export const h = () => {}
                        export default async function () {} /'/)",
                    kModule),
              ElementsAre("f", "h", "default"));
}

TEST(Planner, NamesAFunctionAfterWhatItIsAssignedTo) {
  EXPECT_THAT(names(u"var a = (() => {}), b = function c() {}, { d = () => {} } = e; f = g ||= () => {}"),
              ElementsAre("a", "c", "d", "g"));
  EXPECT_THAT(names(u"A.prototype.b = () => {}; module.exports.c = () => {}; this.d['e'][0] = () => {};"
                    u"f[g].h = () => {}; \\u{69}.\\u006a = () => {}"),
              ElementsAre("A.b", "c", "d.e.0", "h", "i.j"));
  for (const char16_t* source : {u"a[b] = () => {}", u"a = function () {}()", u"a = (0, () => {})",
                                 u"a = function () {} ? b : c", u"a = b ? c : () => {}"})
    EXPECT_THAT(names(source), ElementsAre("(anonymous)"));
}

TEST(Planner, NamesMembersAfterTheirClassAndKey) {
  EXPECT_THAT(names(u"A = class { constructor() {} static constructor() {} set #b(c) {} [d.e]() {}"
                    u"  static F = class { g = () => {} } }; (class { constructor() {} h() {} })"),
              ElementsAre("A", "A.constructor", "set A.#b", "A.[d.e]", "A.F.g", "(anonymous)", "h"));
  EXPECT_THAT(names(uR"(({ 'a\n\x62\143'() {}, ['\u{1f600}\ud800']: () => {}, 0x1_0() {}, 010() {}, 1.50() {},
                           1e21() {}, 1e3() {}, .1e-6() {}, 1e-6() {}, 0xffffffffffffffffn() {} }))"),
              ElementsAre("a bc", "😀\ufffd", "16", "8", "1.5", "1e+21", "1000", "1e-7", "0.000001",
                          "18446744073709551615"));
}

TEST(Planner, ListsFunctionsInOrderAtTheirParameters) {
  const Plan plan = plan_script(u"async (a = function* /*(*/ () {}) => 1\r\n'😀'\r\u2028 b => 2", false);
  std::vector<std::tuple<uint32_t, uint32_t, bool>> found;
  found.reserve(plan.functions.size());
  for (const Plan::Function& function : plan.functions)
    found.emplace_back(function.line, function.column, function.suspends);
  EXPECT_THAT(found, ElementsAre(std::tuple(1, 1, true), std::tuple(1, 28, true), std::tuple(4, 2, false)));
  EXPECT_EQ(plan.edits.front().function, 1U);
}

TEST(Planner, SaysWhyAFunctionCannotBeTraced) {
  for (const char16_t* source :
       {u"function f(a) { function a() {} }", u"({ b: [c, ...a] }) => { b: function a() {} }",
        u"() => { function a() {} { var { \\u0061 } = b } }",
        u"() => { function a() {} { function a() {} } }"})
    EXPECT_EQ(problems(source).at(0), "it declares a twice");
  EXPECT_THAT(problems(u"({ a: b = a, [a]: c }) => { function a() {} { let a } }"), ElementsAre("", ""));
  EXPECT_THAT(problems(u"() => { function a() {} (b = (eval)()) => { function c() {} } }"),
              ElementsAre("", "", "it both declares functions and calls eval", ""));
  EXPECT_THAT(problems(u"function* f() { with (() => {}) () => {}; () => {} }"),
              ElementsAre("it has a with statement", "", "it is inside a with statement", ""));
  EXPECT_THAT(problems(u"function f() { 'use asm'; function g() {} } () => {}"),
              ElementsAre("it is asm.js", "it is asm.js", ""));
  EXPECT_THAT(problems(u"async () => { for (await using of of a); }"),
              ElementsAre("it has an await using declaration"));
}

TEST(Planner, SaysWhereAndWhyItGivesUp) {
  EXPECT_EQ(failure("a;\n  b c"), "unexpected `c` at line 2, column 5");
  EXPECT_EQ(failure("function f( {"), "unexpected end at line 1, column 14");
  EXPECT_EQ(failure("a = 'b\n'"), "unterminated string at line 1, column 5");
  for (const char* source :
       {"/*", "`${a", "`\\", "'\\", "/[/", "/\\", "\\u{", "#", "()", "(a,)", "(...a)", "a\n=> b",
        "a + b => c", "() => {} ()", "({ if })", "try {}", "import a from 'b'"})
    EXPECT_THAT(failure(source), StartsWith("un")) << source;
}

TEST(Planner, GivesUpOnMistakesThatTheHooksWouldMend) {
  for (const std::string body :
       {"await b = 1", "(await b)++", "--await b", "(yield) = 1", "for (await b of c);", "await b ** 2",
        "1 + yield", "yield\n* 2", "new await b", "await 1in b", "let a", "const { b: [a] } = c",
        "class a {}", "for await (b of c, d);", "for await (b of c) let d", "for await (b of c) let\n[d] = e",
        "for await (b of c) e: function d() {}", "for await (b of c) class D {}", "([b]) => { let b }"})
    EXPECT_NE(failure("async function* f(a) { " + body + " }"), "") << body;
}

TEST(Planner, GivesUpBeforeTheStackEnds) {
  run_on_small_stack([] {
    for (const char* opening : {"(", "[", "{", "!", "new ", "a=>", "`${", "a?", "x={a:", "if(a)", "do ",
                                "function f(){", "class A{static{", "function f(a="})
      EXPECT_THAT(failure(repeated(opening, 100'000)), StartsWith("nested too deeply")) << opening;
    EXPECT_THAT(failure("(" + repeated("class extends ", 100'000)), StartsWith("nested too deeply"));
    EXPECT_THAT(failure("var " + repeated("[", 100'000)), StartsWith("nested too deeply"));
    EXPECT_THAT(failure("function* f() {" + repeated("yield ", 100'000)), StartsWith("nested too deeply"));
  });
}

TEST(Planner, NeedsNoStackForLongChains) {
  run_on_small_stack([] {
    for (const char* link : {"a+", "a**", "a.", "a().", "a,", "a=", "a?b:", "if(a);else "})
      EXPECT_THAT(names(wide(repeated(link, 100'000) + "f(function g() {})")), ElementsAre("g")) << link;
  });
}

// Going back to read each level as parameters would take 2^200 steps.
TEST(Planner, ReadsNestedParametersOnce) {
  EXPECT_EQ(names(wide(repeated("(a = ", 200) + "1" + repeated(") => 1", 200))).size(), 200U);
}

}  // namespace
}  // namespace jitscope::javascript
