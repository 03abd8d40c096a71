#include "analysis/privacy/source_scan.h"

#include <gmock/gmock.h>

namespace jitscope::analysis {
namespace {

std::string tokens_of(std::string_view source, SourceToken wanted = SourceToken::identifier) {
  std::string found;
  scan_source(source, [&](SourceToken token, std::string_view text) {
    if (token == wanted) found.append(found.empty() ? "" : " ").append(text);
  });
  return found;
}

TEST(SourceScan, SkipsStringsCommentsAndNumbers) {
  EXPECT_EQ(tokens_of(R"(a.b = 'no\'no' + "no'" /* no */ + 12e3; // no)"
                      "\nthis.#c"),
            "a b this c");
  EXPECT_EQ(tokens_of("`no ${a({b: `no ${c} no`})} no \\` no` + d"), "a b c d");
}

TEST(SourceScan, TellsARegularExpressionFromADivision) {
  constexpr std::string_view kSource = R"(a = b / c / (d) / e; f(/no'[/]\/+/g); return /`/.test(h))";
  EXPECT_EQ(tokens_of(kSource), "a b c d e f g return test h");
  EXPECT_EQ(tokens_of(kSource, SourceToken::regexp), R"(/no'[/]\/+/ /`/)");
}

TEST(SourceScan, EndsWhereverTheSourceIsCut) {
  constexpr std::string_view kSource = R"(} a('no\n', `no\n${b}`, /[no]\//) /* no */ // no)";
  for (size_t size = 3; size <= kSource.size(); ++size)
    EXPECT_THAT(tokens_of(kSource.substr(0, size)), ::testing::StartsWith("a")) << size;
}

}  // namespace
}  // namespace jitscope::analysis
