#include "common/flat_string.h"

#include <gtest/gtest.h>

namespace jitscope::runtimes {
namespace {

std::string utf8_of_units(const std::u16string& units) { return to_utf8({.utf16 = units}); }

TEST(FlatString, ConvertsBothEncodings) {
  EXPECT_EQ(to_utf8({.latin1 = "caf\xe9"}), "café");
  EXPECT_EQ(utf8_of_units(u"é€😀"), "é€😀");
}

TEST(FlatString, ReplacesEachLoneSurrogate) {
  EXPECT_EQ(utf8_of_units({u'a', 0xd83d}), "a\ufffd");
  EXPECT_EQ(utf8_of_units({0xd83d, u'a'}), "\ufffda");
  EXPECT_EQ(utf8_of_units({0xde00, 0xde00, 0xd83d, 0xd83d, 0xde00}), "\ufffd\ufffd\ufffd😀");
}

TEST(FlatString, AppendsAPairWholeOrInHalves) {
  std::u16string units;
  for (const uint32_t point : {0x1f600, 0xd83d, 0xde00, 0xe9, 0x110000}) append_code_point(units, point);
  EXPECT_EQ(units, u"😀😀é\ufffd");
}

TEST(FlatString, GivesOneUnitForEachCharacterOrBadSequence) {
  EXPECT_EQ(to_utf16("aé€😀z"), u"aé€😀z");
  EXPECT_EQ(to_utf16("\x80z\xed\xa0\x80z\xe2\x82"), u"\ufffdz\ufffdz\ufffd");
  EXPECT_EQ(to_utf16({}), u"");
}

}  // namespace
}  // namespace jitscope::runtimes
