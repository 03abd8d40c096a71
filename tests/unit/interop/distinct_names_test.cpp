#include "interop/output/distinct_names.h"

#include <gmock/gmock.h>

#include "support/random.h"

namespace jitscope::interop {
namespace {

using analysis::Function;
using analysis::FunctionKind;
using ::testing::ElementsAre;

constexpr FunctionKind kManaged = FunctionKind::managed;

std::vector<std::string> names_of(const std::vector<Function>& functions) {
  analysis::Profile profile;
  for (const Function& function : functions) profile.add_function(function);
  return distinct_names(profile);
}

TEST(DistinctNames, HaveAsMuchOfThePlaceAsItTakes) {
  EXPECT_THAT(names_of({{"alone", "/app/a.js", 1, 1, kManaged},
                        {"(anonymous)", "/app/a.js", 2, 1, kManaged},
                        {"(anonymous)", "/app/a.js", 3, 1, kManaged},
                        {"(anonymous)", "/app/a.js", 3, 9, kManaged},
                        {"step", "/app/x/index.js", 1, 1, kManaged},
                        {"step", "/app/y/index.js", 1, 1, kManaged},
                        {"step", "/app/a.js", 7, 1, kManaged}}),
              ElementsAre("alone", "(anonymous) a.js:2", "(anonymous) a.js:3:1", "(anonymous) a.js:3:9",
                          "step x/index.js:1", "step y/index.js:1", "step a.js:7"));
}

TEST(DistinctNames, LeaveTheNameToTheProgramsOwnFunction) {
  EXPECT_THAT(names_of({{"read", "/lib/libc.so.6", 0, 0, FunctionKind::native},
                        {"read", "node:fs", 5, 1, kManaged},
                        {"read", "/app/node_modules/io/io.js", 6, 1, kManaged},
                        {"read", "/app/a.js", 7, 1, kManaged}}),
              ElementsAre("read libc.so.6", "read node:fs:5", "read io.js:6", "read"));
}

TEST(DistinctNames, NeverRepeat) {
  constexpr std::array kNames = {"f", "(f)", "f a:1", "f #2"};
  constexpr std::array kFiles = {"", "/", "a", "/a", "b/a", "/b/a", "/c/b/a", "//a", "a:1"};
  testing::Random random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<Function> functions;
    const auto small = [&] { return static_cast<uint32_t>(random.below(3)); };
    while (!random.one_in(20)) {
      functions.push_back({kNames[random.below(kNames.size())], kFiles[random.below(kFiles.size())], small(),
                           small(), static_cast<FunctionKind>(small())});
    }
    const std::vector<std::string> names = names_of(functions);
    ASSERT_EQ(std::set(names.begin(), names.end()).size(),
              std::set(functions.begin(), functions.end()).size());
  }
}

}  // namespace
}  // namespace jitscope::interop
