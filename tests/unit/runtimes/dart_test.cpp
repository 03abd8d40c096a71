#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "dart/code/aot_snapshots.h"
#include "dart/code/observed_name.h"
#include "support/temporary_folder.h"

namespace jitscope::dart {
namespace {

TEST(DartNames, AreGuessedFromWhatTheObserverGets) {
  EXPECT_EQ(guess_function_name("::_snake_case"), "snake_case");
  EXPECT_EQ(guess_function_name("dart.core_::__hidden@0150898"), "_hidden");
  EXPECT_EQ(guess_function_name("Parser_read_token"), "Parser.read_token");
  EXPECT_EQ(guess_function_name("dart.core__List@0150898__grow@0150898"), "_List._grow");
}

TEST(DartNames, TellStubsFromFunctions) {
  EXPECT_TRUE(looks_like_stub("CallToRuntime"));
  EXPECT_TRUE(looks_like_stub("[Stub] Allocate _Node@12"));
  EXPECT_FALSE(looks_like_stub("::_main"));
  EXPECT_EQ(stub_name("[Stub] Allocate _Node@12"), "stub Allocate _Node");
}

TEST(DartNames, GiveAMixinsMethodToTheMixin) {
  EXPECT_EQ(without_mixin_application("_Dog&Animal&Barks.bark"), "Barks.bark");
  EXPECT_EQ(without_mixin_application("Bits.&"), "Bits.&");
}

TEST(DartSnapshots, AreFoundWhateverIsMappedBeforeThem) {
  constexpr uint64_t kTail = 0x3000;
  const testing::TemporaryFolder folder;
  std::string content = "\177ELF";
  content.resize(kTail);
  folder.write("app", content + "\177ELF \xf5\xf5\xdc\xdc");
  const std::string app = folder / "app";

  const Mapping library{0x20000, 0x21000, 0, false, folder / "library"};
  const Mapping heap{0x20000, 0x21000, 0, false, ""};
  const Mapping header_copy{0x20000, 0x21000, kTail, false, app};
  for (const Mapping& before : {library, heap, header_copy}) {
    const std::vector<Mapping> mappings = {{0x10000, 0x11000, 0, false, app},
                                           {0x11000, 0x12000, 0x1000, true, app},
                                           {0x12000, 0x13000, 0x2000, false, app},
                                           before,
                                           {0x30000, 0x31000, kTail, false, app},
                                           {0x31000, 0x32000, 0, false, ""},
                                           {0x32000, 0x33000, kTail + 0x2000, true, app},
                                           {0x40000, 0x41000, kTail, false, app}};
    EXPECT_THAT(snapshot_starts(mappings), ::testing::ElementsAre(::testing::Field(&Mapping::start, 0x30000)))
        << before.path;
  }
}

}  // namespace
}  // namespace jitscope::dart
