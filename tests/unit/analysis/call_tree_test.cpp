#include "analysis/cpu/call_tree.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/cpu/hot_spots.h"
#include "support/random.h"
#include "support/test_recording.h"

namespace jitscope::testing {
namespace {

using namespace analysis;
using Path = std::vector<FunctionId>;
using Row = std::tuple<Path, Nanos, Nanos>;  // With its self and its total.

// Few functions and small weights, so that there is recursion and there are ties.
Profile random_profile(Random& random) {
  TestRecording recording;
  for (Address i = 1; i <= 4; ++i)
    recording.code(i << 12, "f" + std::to_string(i),
                   i < 4 ? format::CodeKind::function : format::CodeKind::stub);
  for (int i = 0; i < 25; ++i) {
    std::vector<Address> frames(1 + random.below(6));
    for (Address& frame : frames) frame = (1 + random.below(4)) << 12;
    recording.sample(frames, 1000 * (1 + random.below(2)));
  }
  return load(recording.finish());
}

std::vector<Row> rows_of(const std::vector<TreeNode>& tree) {
  std::vector<Row> rows;
  Path path;
  for (const TreeNode& node : tree) {
    path.resize(node.depth);
    path.push_back(node.function);
    rows.emplace_back(path, node.self, node.total);
  }
  return rows;
}

// Without `roots` it is the call tree.
std::vector<Row> naive_rows(const Profile& profile, TreeFrames frames, const std::vector<bool>* roots) {
  std::map<Path, std::pair<Nanos, Nanos>> sums;
  for (const Sample& sample : profile.samples) {
    Path all = profile.stacks.frames_of(sample.stack);
    for (FunctionId& entry : all) entry = profile.frames[entry].function;
    if (roots != nullptr) {
      while (!all.empty() && !(*roots)[all.back()]) all.pop_back();
      std::reverse(all.begin(), all.end());
    }
    Path path;
    for (const FunctionId id : all) {
      const bool is_root = roots != nullptr && path.empty();
      if (!is_root && frames == TreeFrames::managed && profile.functions[id].kind != FunctionKind::managed)
        continue;
      path.push_back(id);
      sums[path].second += sample.weight;
    }
    const bool is_leaf_hidden = roots == nullptr && frames == TreeFrames::managed &&
                                !profile.is_managed(profile.stacks[sample.stack].frame);
    if (!path.empty() && !is_leaf_hidden) sums[path].first += sample.weight;
  }
  std::vector<Row> rows;
  rows.reserve(sums.size());
  for (const auto& [path, times] : sums) rows.emplace_back(path, times.first, times.second);
  return rows;
}

std::vector<Row> largest(const std::vector<Row>& rows, size_t count) {
  std::vector<size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return std::get<2>(rows[a]) > std::get<2>(rows[b]); });
  order.resize(count);
  std::sort(order.begin(), order.end());
  std::vector<Row> kept(count);
  std::transform(order.begin(), order.end(), kept.begin(), [&](size_t index) { return rows[index]; });
  return kept;
}

TEST(Trees, AgreeWithSumsOverEachPath) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Profile profile = random_profile(random);
    const TreeFrames frames = random.one_in(2) ? TreeFrames::all : TreeFrames::managed;
    std::vector<bool> roots;
    while (roots.size() < profile.functions.size()) roots.push_back(!random.one_in(3));

    std::vector<Row> calls = rows_of(call_tree(profile, frames));
    std::sort(calls.begin(), calls.end());
    EXPECT_EQ(calls, naive_rows(profile, frames, nullptr));

    // Over all its paths, a function has the self and own time of the flat table.
    std::map<FunctionId, std::pair<Nanos, Nanos>> sums;
    for (const TreeNode& node : call_tree(profile, frames)) {
      sums[node.function].first += node.self;
      sums[node.function].second += node.own;
    }
    for (const HotSpot& row : hot_spots(profile, Attribution(profile), Granularity::function)) {
      if (!sums.contains(row.function)) continue;
      EXPECT_EQ(sums[row.function], std::pair(row.self, row.own));
    }

    std::vector<Row> callers = rows_of(caller_tree(profile, roots, frames).rows);
    const size_t count = random.below(callers.size() + 1);
    const CallerTree cut = caller_tree(profile, roots, frames, {count, true});
    EXPECT_EQ(rows_of(cut.rows), largest(callers, count));
    EXPECT_EQ(cut.is_cut, count < callers.size());
    EXPECT_THAT(rows_of(caller_tree(profile, roots, frames, {count, false}).rows),
                ::testing::ElementsAreArray(callers.data(), count));
    std::sort(callers.begin(), callers.end());
    EXPECT_EQ(callers, naive_rows(profile, frames, &roots));
  }
}

}  // namespace
}  // namespace jitscope::testing
