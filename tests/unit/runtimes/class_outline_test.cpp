#include <gtest/gtest.h>

#include "common/class_outline.h"
#include "support/random.h"

namespace jitscope::runtimes {
namespace {

// The class of the function `m`, which starts at its parenthesis. Both string widths must agree.
std::string class_of_m(const std::string& source) {
  const auto position = static_cast<int64_t>(source.rfind("m(") + 1);
  const std::u16string wide(source.begin(), source.end());
  std::string name(ClassOutline({.latin1 = source}).class_at(position));
  EXPECT_EQ(ClassOutline({.utf16 = wide}).class_at(position), name) << source;
  return name;
}

TEST(ClassOutline, FindsTheClassOfAMethod) {
  EXPECT_EQ(class_of_m("class A { m() {} }"), "A");
  EXPECT_EQ(class_of_m("class B {}/* b */ export class A { m() {} }"), "A");
  EXPECT_EQ(class_of_m("class A extends mix({ x() {} }, class B {}) { x() {} m() {} }"), "A");
  EXPECT_EQ(class_of_m("class A { x() { class B { m() {} } } }"), "B");
  EXPECT_EQ(class_of_m("class A { class() {} x = { class: 1 }; m() {} }"), "A");
  EXPECT_EQ(class_of_m("var A = class { m() {} }"), "A");
  EXPECT_EQ(class_of_m("var A = class _A { m() {} }"), "A");
  EXPECT_EQ(class_of_m("var A=class extends B{m(){}}"), "A");
}

TEST(ClassOutline, GivesNoClassToOtherFunctions) {
  EXPECT_EQ(class_of_m("class A {} function m() {}"), "");
  EXPECT_EQ(class_of_m("class A { x() { function m() {} } }"), "");
  EXPECT_EQ(class_of_m("class A { x = { m() {} } }"), "");
  EXPECT_EQ(class_of_m("node.class\nB\n{ function m() {} }"), "");
  EXPECT_EQ(class_of_m("subclass\nB\n{ function m() {} }"), "");
  EXPECT_EQ(class_of_m("/* class A { */ x = { m() {} }"), "");
  EXPECT_EQ(class_of_m("export default class { m() {} }"), "");
  for (const std::string text :
       {"'class A {'", "// = class A {\n", "/**\n * = class A {\n */", "'a = class A {'\n"}) {
    EXPECT_EQ(class_of_m("{ " + text + "; function m() {} }"), "") << text;
  }
}

TEST(ClassOutline, IsNotMisledByBracketsInLiteralsAndComments) {
  for (const std::string trap :
       {"'}'", R"("\"}")", "`}${ { a: `}` } }}`", "x = /[/}]/", R"(x = /\/}/)", "return /}/",
        "if (a) /}/.test(b)", "x = (a) / {}.b / 2", "x = a++ / {}.b / 2", "x = a.return / {}.b / 2", "// }\n",
        "/* } */", "x = /* ' */ /}/"}) {
    EXPECT_EQ(class_of_m("class A { x() { " + trap + " } m() {} }"), "A") << trap;
  }
}

TEST(ClassOutline, SaysNothingOfSourceThatItCannotFollow) {
  EXPECT_EQ(class_of_m("class A { m() {} "), "");
  testing::Random random(1);
  const std::vector<std::string> pieces = {"class", " A", "{", "}",  "(",  ")", "/", "*",
                                           "`",     "${", "'", "\\", "\n", "=", "m("};
  for (int i = 0; i < 3000; ++i) {
    std::string source;
    while (!random.one_in(12)) source += pieces[random.below(pieces.size())];
    ASSERT_LE(class_of_m(source).size(), source.size());
  }
}

TEST(ClassOutline, QualifiesMembersButNotConstructors) {
  EXPECT_EQ(qualify("add", "List"), "List.add");
  EXPECT_EQ(qualify("get size", "List"), "get List.size");
  EXPECT_EQ(qualify("List", "List"), "List");
  EXPECT_EQ(qualify("List.add", "List"), "List.add");
  EXPECT_EQ(qualify("add", ""), "add");
}

}  // namespace
}  // namespace jitscope::runtimes
