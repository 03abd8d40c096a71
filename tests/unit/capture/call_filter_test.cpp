#include "capture/calls/call_filter.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "capture/calls/glob_watch.h"

namespace jitscope::capture {
namespace {

TEST(CallFilter, MatchesNamesAndTheEndsOfFiles) {
  const auto includes = [](std::string_view globs) {
    return CallFilter(globs).includes("Map.get[]", "/app/lib/map.js");
  };
  for (const char* globs :
       {"", "Map.*", "Map.get[]", "map.js", "lib/*", "/app/*", "*.js", "other, *get* ,", "!other"}) {
    EXPECT_TRUE(includes(globs)) << globs;
  }
  for (const char* globs : {"Map", "ap.js", "other", "!lib/*", "Map.*,!*.js", "!Map.*,*"})
    EXPECT_FALSE(includes(globs)) << globs;
}

TEST(CallFilter, IncludesTheRuntimesOwnFunctionsOnlyByAGlob) {
  const auto includes = [](std::string_view globs) {
    return CallFilter(globs).includes("List.Add", "core.dll", CallFilter::Owner::runtime);
  };
  for (const char* globs : {"*", "List.*", "core.dll"}) EXPECT_TRUE(includes(globs)) << globs;
  for (const char* globs : {"", "!other", "*,!List.*"}) EXPECT_FALSE(includes(globs)) << globs;
}

TEST(MissDistance, PrefersFewerErrorsAndThenShorterNames) {
  std::vector<std::optional<uint32_t>> distances;
  for (const char* name : {"ParseFile", "Parser.parseFile", "parsFile", "Lexer.praseFile", "parsFil"})
    distances.push_back(miss_distance("parse*File", name));
  EXPECT_TRUE(distances[0].has_value());
  EXPECT_TRUE(std::is_sorted(distances.begin(), distances.end()));
  EXPECT_EQ(miss_distance("parse*File", "render"), std::nullopt);
}

}  // namespace
}  // namespace jitscope::capture
