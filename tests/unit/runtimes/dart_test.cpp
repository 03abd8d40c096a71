#include <gtest/gtest.h>

#include "dart/observed_name.h"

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

}  // namespace
}  // namespace jitscope::dart
