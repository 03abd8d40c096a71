#include "symbols/source_map.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "support/random.h"
#include "support/temporary_folder.h"
#include "symbols/source_map_file.h"

namespace jitscope::symbols {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string vlq(int64_t value) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (uint64_t rest = value < 0 ? -2 * value + 1 : 2 * value; text.empty() || rest != 0; rest >>= 5) {
    text += kDigits[(rest & 31) | (rest > 31 ? 32 : 0)];
  }
  return text;
}

std::string find(const SourceMap& map, uint32_t line, uint32_t column) {
  const auto found = map.find(line, column);
  return found ? fmt::format("{}:{}:{}", found->file, found->line, found->column) : "none";
}

TEST(SourceMap, AgreesWithAListOfSegments) {
  testing::Random random(1);
  std::string mappings;
  std::vector<std::map<uint32_t, std::string>> lines(60);
  std::array<int64_t, 3> last{};
  for (auto& line : lines) {
    for (int64_t column = 0; !random.one_in(6);) {
      const auto step = static_cast<int64_t>(random.below(9)) + (line.empty() ? 0 : 1);
      mappings += (line.empty() ? "" : ",") + vlq(step);
      column += step;
      for (size_t i = 0; i < last.size(); ++i) {
        const auto value = static_cast<int64_t>(random.below(i == 0 ? 2 : 100'000));
        mappings += vlq(value - std::exchange(last[i], value));
      }
      line[column + 1] = fmt::format("{}:{}:{}", last[0] == 0 ? "a" : "b", last[1] + 1, last[2] + 1);
    }
    mappings += ';';
  }
  const SourceMap map({.sections = {{.sources = {"a", "b"}, .mappings = mappings}}});
  for (uint32_t line = 0; line < lines.size(); ++line) {
    std::string expected = lines[line].empty() ? "none" : lines[line].begin()->second;
    for (uint32_t column = 1; column < 300; ++column) {
      if (lines[line].contains(column)) expected = lines[line][column];
      ASSERT_EQ(find(map, line + 1, column), expected) << line << ':' << column;
    }
  }
}

TEST(SourceMap, HasNoAnswerForUnmappedOrAmbiguousPositions) {
  const SourceMap map({.sections = {{.sources = {"a"}, .mappings = "AAAA,K;AACA,KACA;AKAA"}}});
  EXPECT_EQ(find(map, 1, 6), "none");  // A segment without a source.
  EXPECT_EQ(find(map, 2, 0), "none");  // No column, and two source lines.
  EXPECT_EQ(find(map, 3, 1), "none");  // A source that does not exist.
  EXPECT_THROW(SourceMap({.sections = {{.mappings = "AA!A"}}}), Error);
}

TEST(SourceMap, HasNoAnswerFarBeforeTheFirstSegmentOfALine) {
  const SourceMap map({.sections = {{.sources = {"a"}, .mappings = vlq(500) + "AAA"}}});
  EXPECT_EQ(find(map, 1, 490), "a:1:1");
  EXPECT_EQ(find(map, 1, 20), "none");
}

class SourceMapFile : public ::testing::Test {
 protected:
  std::string first_position(const std::string& url, uint32_t line = 1) const {
    return find(SourceMap({.sections = load_source_map(folder / "out/app.js", url)}), line, 1);
  }

  static constexpr const char* kMap = R"({"version":3,"sources":["../src/a%20b.ts"],"mappings":"AAEA"})";
  testing::TemporaryFolder folder;
  std::string expected = folder / "src/a b.ts:3:1";
};

TEST_F(SourceMapFile, IsFoundByEachKindOfUrl) {
  folder.write("out/my app.map", kMap);
  EXPECT_EQ(first_position("my%20app.map?v=1"), expected);
  folder.write("out/c#%41.map", kMap);
  EXPECT_EQ(first_position("c#%41.map"), expected);
  EXPECT_EQ(first_position("file://" + folder / "out/my%20app.map"), expected);
  EXPECT_EQ(first_position(R"(data:application/json,{"sources":["../src/a b.ts"],"mappings":"AAEA"})"),
            expected);
  EXPECT_EQ(
      first_position(
          "data:application/json;charset=utf-8;base64,eyJzb3VyY2VzIjpbIi94Il0sIm1hcHBpbmdzIjoiQUFFQSJ9"),
      "/x:3:1");
}

TEST_F(SourceMapFile, IsReadInEachUsualEncoding) {
  std::string utf16 = "\xff\xfe";
  for (const char letter : std::string_view(kMap)) utf16 += {letter, '\0'};
  for (const std::string& content :
       {std::string("\xef\xbb\xbf") + kMap, std::string(")]}'\r\n") + kMap + "\r\n", utf16}) {
    folder.write("out/app.map", content);
    EXPECT_EQ(first_position("app.map"), expected);
  }
}

TEST_F(SourceMapFile, ResolvesSourcesFromItsOwnFolderAndRoot) {
  folder.write("maps/app.map",
               R"({"sourceRoot":"lib","sources":["a.ts","webpack://app/b.ts"],"mappings":"AAAA;ACAA"})");
  EXPECT_EQ(first_position("../maps/app.map"), folder / "maps/lib/a.ts:1:1");
  EXPECT_EQ(first_position("../maps/app.map", 2), "webpack://app/b.ts:1:1");
}

TEST_F(SourceMapFile, MayBeAnIndexOfSections) {
  folder.write("out/app.map",
               std::string(R"({"sections":[{"offset":{"line":9,"column":0},"map":)") + kMap + "}]}");
  EXPECT_EQ(first_position("app.map", 1), "none");
  EXPECT_EQ(first_position("app.map", 10), expected);
}

TEST_F(SourceMapFile, NamesTheCauseOfAFailure) {
  folder.write("out/cut.map", std::string(kMap, 20));
  folder.write("out/other.map", "[]");
  std::string unmarked;
  for (const char letter : std::string_view(kMap)) unmarked += {letter, '\0'};
  folder.write("out/little.map", unmarked);
  folder.write("out/big.map", '\0' + unmarked.substr(0, unmarked.size() - 1));
  folder.write("out/odd.map", "\xff\xfe" + unmarked + '}');
  const std::map<std::string, std::string> causes = {{"little.map", "without a byte order mark"},
                                                     {"big.map", "without a byte order mark"},
                                                     {"odd.map", "not valid UTF-16"},
                                                     {"missing.map", "No such file"},
                                                     {"cut.map", "not valid JSON at byte"},
                                                     {"other.map", "no \"mappings\""},
                                                     {"https://example.com/a.map", "not a local file"},
                                                     {"data:;base64,*", "not valid base64"}};
  for (const auto& entry : causes) {
    EXPECT_THAT([&] { first_position(entry.first); }, ThrowsMessage<Error>(HasSubstr(entry.second)));
  }
}

}  // namespace
}  // namespace jitscope::symbols
