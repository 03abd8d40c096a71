#include <gtest/gtest.h>

#include "deno/source_maps.h"
#include "deno/versions.h"

namespace jitscope::deno {
namespace {

using namespace std::string_view_literals;

// The hashes are what sha256sum gives for the path and the query.
TEST(Deno, FindsATranspiledModuleInTheCache) {
  EXPECT_EQ(transpiled_file("/c", "/app/a b.ts", "_PORT"), "/c/gen/file/app/a b.ts.js");
  EXPECT_EQ(transpiled_file("/c", "https://jsr.io/@a/b.ts", "_PORT"),
            "/c/gen/https/jsr.io/2d3c9b1507edf39b546102de15ba16ab91a9c717434ee9bbad93ded4b73b1b46.js");
  EXPECT_EQ(transpiled_file("/c", "http://host:81/b.ts?v=1#part", "_PORT"),
            "/c/gen/http/host_PORT81/c088e401d91312007eff05686c9c1482c395e5e52d93a9709b7b6476b7cc34c4.js");
  EXPECT_EQ(transpiled_file("/c", "data:text/x,1", "_PORT"),
            "/c/gen/data/eeddf7388ca7d50413d8606b6f013ea771b2045c8cef5eed774adff951ee79e2.js");
}

TEST(Deno, ReadsOnlyWholeVersions) {
  EXPECT_EQ(v8_version_in("a-rusty thing\00015.0.245.2-rusty\0"sv), "15.0.245.2");
  EXPECT_EQ(v8_version_in("no engine"), "");
  EXPECT_EQ(deno_version_in("Deno/0.80.0grpcDeno/2.9.10Deno/2.9.10 (x)"), "2.9.10");
  EXPECT_EQ(deno_version_in("Deno/2.9.6404 Not FoundDeno/"), "");
}

}  // namespace
}  // namespace jitscope::deno
