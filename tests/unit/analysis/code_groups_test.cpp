#include "analysis/model/code_groups.h"

#include <gmock/gmock.h>

#include "analysis/cpu/comparison.h"
#include "analysis/cpu/group_times.h"
#include "analysis/model/selection.h"
#include "support/random.h"

namespace jitscope::testing {
namespace {

using namespace analysis;

Function script_function(const std::string& name, const std::string& file) {
  return {name, file, 1, 0, FunctionKind::managed};
}

void add_stack(Profile& profile, const std::vector<Function>& functions, Nanos weight) {
  StackId stack = kEmptyStack;
  for (const Function& function : functions)
    stack = profile.stacks.push(stack, profile.add_frame({function}));
  profile.samples.push_back(Sample{0, weight, stack});
}

TEST(CodeGroups, NameThePackageOfEachLayout) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"/app/node_modules/express/lib/router.js", "express"},
      {"/app/node_modules/@babel/core/lib/index.js", "@babel/core"},
      {"/app/node_modules/a/node_modules/@b/c/index.js", "@b/c"},
      {"/app/node_modules/.pnpm/@b+c@1.0.0/node_modules/@b/c/index.js", "@b/c"},
      {"/app/.yarn/cache/ms-npm-2.1.3-81ff.zip/node_modules/ms/index.js", "ms"},
      {"node_modules/ms/index.js", "ms"},
      {"/app/my_node_modules/a/index.js", "[your code]"},
      {"/app/src/node:fs.js", "[your code]"},
      {"node:internal/fs/utils", "[node]"},
      {"ext:core/01_core.js", "[deno]"},
      {"/home/me/.cache/deno/npm/registry.example.org/typescript/6.0.3/lib/_tsc.js", "typescript"},
      {"/deno-dir/npm/localhost_4873/@b/c/1.0.0-rc.1_2/index.js", "@b/c"},
      {"/app/npm/tools/build/1.0.0/index.js", "[your code]"},
      {"https://jsr.io/@std/path/1.0.8/join.ts", "@std/path"},
      {"https://deno.land/x/oak@v12.6.1/mod.ts", "oak"},
      {"https://deno.land/std@0.224.0/path/mod.ts", "std"},
      {"org-dartlang-sdk:///sdk/lib/core/uri.dart", "[dart]"},
      {"package:http/src/client.dart", "http"},
      {"/home/me/.pub-cache/hosted/pub.dev/source_span-1.10.0-dev/lib/a.dart", "source_span"},
      {"/usr/lib/mono/4.5/mscorlib.dll", "mscorlib.dll"},
      {"/build/mono-6.8/mcs/class/corlib/System/String.cs", "corlib"},
      {"/app/Program.cs", "[your code]"},
      {"resource:///org/gnome/gjs/modules/esm/gi.js", "[gjs]"},
      {"", "[no file]"}};
  for (const auto& [file, package] : cases)
    EXPECT_EQ(group_of(script_function("f", file), GroupBy::package).name, package) << file;

  const auto native = [](const char* file, uint32_t line) {
    return group_of({"f", file, line, 0, FunctionKind::native}, GroupBy::package).name;
  };
  EXPECT_EQ(native("/lib/libc.so.6", 0), "libc.so.6");
  EXPECT_EQ(native("/src/unix/core.c", 12), "[native code]");
  EXPECT_EQ(native("/app/node_modules/sharp/build/sharp.node", 0), "sharp");
}

TEST(CodeGroups, CountAStackOnceHoweverOftenItEntersAPackage) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Profile profile;
    std::map<std::string, std::pair<Nanos, Nanos>> expected;  // Own and total.
    for (int sample = 0; sample < 30; ++sample) {
      const Nanos weight = 1 + random.below(9);
      std::vector<Function> stack;
      std::set<std::string> packages;
      std::string package;
      for (uint64_t depth = 1 + random.below(8); depth > 0; --depth) {
        packages.insert(package = std::to_string(random.below(3)));
        stack.push_back(
            script_function("f", "/node_modules/" + package + '/' + std::to_string(random.below(3))));
      }
      if (random.one_in(2)) {
        stack.push_back({.name = "memcpy", .file = "/libc.so", .kind = FunctionKind::native});
        packages.insert("libc.so");
      }
      add_stack(profile, stack, weight);
      expected[package].first += weight;
      for (const std::string& each : packages) expected[each].second += weight;
    }
    std::map<std::string, std::pair<Nanos, Nanos>> found;
    for (const GroupTime& row : group_times(profile, Attribution(profile), GroupBy::package))
      found[row.group.name] = {row.own, row.total};
    EXPECT_EQ(found, expected) << seed;
  }
}

TEST(CodeGroups, PairFilesOfTwoCheckouts) {
  std::vector<Profile> runs(2);
  for (const Nanos run : {0, 1}) {
    const std::string root = run == 0 ? "/old" : "/ci/new";
    add_stack(runs[run], {script_function("f", root + "/a/index.js")}, 10 + run);
    add_stack(runs[run], {script_function("f", root + "/b/index.js")}, 20 + 2 * run);
    add_stack(runs[run], {script_function("f", root + "/node_modules/a/index.js")}, 30 + 3 * run);
  }
  std::vector<double> changes;
  for (const ChangeRow& row : compare({runs}, Compared::samples, GroupBy::file).rows)
    changes.push_back(row.change.difference());
  EXPECT_THAT(changes, ::testing::ElementsAre(3, 2, 1));
}

TEST(CodePattern, MatchesFilesButNotTheProjectsFolder) {
  const auto kept = [](const Selection& selection) {
    Profile profile;
    profile.threads.resize(1);
    profile.processes.resize(1);
    const Function main = script_function("main", "/home/parser/src/main.js");
    add_stack(profile, {main}, 1);
    add_stack(profile, {main, script_function("parse", "/home/parser/src/read.js")}, 2);
    add_stack(profile, {main, script_function("map", "/home/parser/node_modules/lodash/map.js")}, 4);
    add_stack(profile, {main, script_function("join", "node:internal/path")}, 8);
    narrow(profile, selection);
    Nanos sum = 0;
    for (const Sample& sample : profile.samples) sum += sample.weight;
    return sum;
  };
  EXPECT_EQ(kept({.focus = "parse"}), 2);
  EXPECT_EQ(kept({.focus = "^read\\.js$"}), 2);
  EXPECT_EQ(kept({.focus = "^/home/parser/src/r"}), 2);
  EXPECT_EQ(kept({.focus = "lodash"}), 4);
  EXPECT_EQ(kept({.focus = "^node:"}), 8);
  EXPECT_EQ(kept({.ignore = "node_modules"}), 11);
  EXPECT_EQ(kept({.focus = "map|join", .ignore = "lodash"}), 8);
}

}  // namespace
}  // namespace jitscope::testing
