#include <gtest/gtest.h>

#include <vector>

#include "v8/engine/command_line.h"

namespace jitscope::v8 {
namespace {

CommandLine parse(const std::vector<std::string>& words) { return CommandLine::parse(words); }

TEST(NodeCommandLine, KnowsPackageManagersByTheirScript) {
  for (const char* script : {"/usr/bin/npm", "lib/npx-cli.js", ".yarn/releases/yarn-4.1.0.cjs", "pnpm.cjs"})
    EXPECT_TRUE(parse({"node", "--no-warnings", script, "test"}).is_package_manager) << script;
  for (const char* script : {"app.js", "npm-check.js", "npm/index.js", "1.2", ""})
    EXPECT_FALSE(parse({"node", script, "npm"}).is_package_manager) << script;
}

TEST(NodeCommandLine, TakesOnlyNodesOwnOptionsForBuildingASnapshot) {
  EXPECT_TRUE(parse({"node", "--snapshot-blob", "a.blob", "--build-snapshot", "entry.js"}).builds_snapshot);
  EXPECT_TRUE(parse({"node", "--experimental-sea-config=sea.json"}).builds_snapshot);
  EXPECT_FALSE(parse({"node", "--snapshot-blob=a.blob", "app.js", "--build-snapshot"}).builds_snapshot);
}

}  // namespace
}  // namespace jitscope::v8
