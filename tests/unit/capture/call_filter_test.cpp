#include "capture/calls/call_filter.h"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace jitscope::capture
