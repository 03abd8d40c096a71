#include <gtest/gtest.h>

#include "symbols/base64.h"
#include "symbols/percent_decode.h"

namespace jitscope::symbols {
namespace {

TEST(PercentDecode, ChangesOnlyWholeEscapes) {
  EXPECT_EQ(percent_decode("a%20b+%c3%A4%2f"), "a b+ä/");
  for (const char* text : {"", "%", "%4", "100%", "%zz%4g", "a+b"}) EXPECT_EQ(percent_decode(text), text);
}

TEST(Base64, RoundTripsEachLength) {
  EXPECT_EQ(base64_encode("\xfb\xff"), "+/8=");
  for (std::string bytes; bytes.size() < 9; bytes += static_cast<char>(bytes.size() * 37))
    EXPECT_EQ(base64_decode(base64_encode(bytes)), bytes);
}

TEST(Base64, TakesBothAlphabetsAndNeedsNoPadding) {
  for (const char* text : {"+/8=", "+/8", "-_8"}) EXPECT_EQ(base64_decode(text), "\xfb\xff");
  for (const char* text : {"*", "A", "AAAAA", "AA A", "AAA\xff"})
    EXPECT_EQ(base64_decode(text), std::nullopt);
}

}  // namespace
}  // namespace jitscope::symbols
