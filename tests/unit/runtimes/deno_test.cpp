#include <gtest/gtest.h>

#include "deno/sha256.h"
#include "deno/source_maps.h"
#include "deno/versions.h"

namespace jitscope::deno {
namespace {

using namespace std::string_view_literals;

// The third needs a block for its padding alone.
TEST(Deno, HashesAsSha256) {
  EXPECT_EQ(sha256(""), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

TEST(Deno, FindsATranspiledModuleInTheCache) {
  EXPECT_EQ(transpiled_file("/c", "/app/a b.ts", "_PORT"), "/c/gen/file/app/a b.ts.js");
  EXPECT_EQ(transpiled_file("/c", "https://jsr.io/@a/b.ts", "_PORT"),
            "/c/gen/https/jsr.io/" + sha256("/@a/b.ts") + ".js");
  EXPECT_EQ(transpiled_file("/c", "http://host:81/b.ts?v=1#part", "_PORT"),
            "/c/gen/http/host_PORT81/" + sha256("/b.ts?v=1") + ".js");
  EXPECT_EQ(transpiled_file("/c", "data:text/x,1", "_PORT"), "/c/gen/data/" + sha256("text/x,1") + ".js");
}

TEST(Deno, ReadsOnlyWholeVersions) {
  EXPECT_EQ(v8_version_in("a-rusty thing\00015.0.245.2-rusty\0"sv), "15.0.245.2");
  EXPECT_EQ(v8_version_in("no engine"), "");
  EXPECT_EQ(deno_version_in("Deno/0.80.0grpcDeno/2.9.10Deno/2.9.10 (x)"), "2.9.10");
  EXPECT_EQ(deno_version_in("Deno/2.9.6404 Not FoundDeno/"), "");
}

}  // namespace
}  // namespace jitscope::deno
