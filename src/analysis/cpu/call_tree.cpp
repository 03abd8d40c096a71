#include "analysis/cpu/call_tree.h"

#include <algorithm>
#include <optional>
#include <queue>
#include <span>

#include "analysis/cpu/hot_spots.h"

namespace jitscope::analysis {
namespace {

auto time_by_stack(const Profile& profile) {
  return time_by(profile, [](const Sample& sample) { return sample.stack; });
}

// Stacks as paths of the functions that are shown.
class Paths {
 public:
  Paths(const Profile& profile, TreeFrames frames)
      : profile_(profile), frames_(frames), known_(profile.stacks.size()) {
    known_[kEmptyStack] = kEmptyStack;
  }

  StackTable table;

  FunctionId function_of(StackId stack) const {
    return profile_.frames[profile_.stacks[stack].frame].function;
  }

  bool shows(StackId stack) const {
    return frames_ == TreeFrames::all || profile_.is_managed(profile_.stacks[stack].frame);
  }

  StackId of(StackId stack) {
    std::vector<StackId> unknown;
    for (; !known_[stack]; stack = profile_.stacks[stack].parent) unknown.push_back(stack);
    StackId path = known_[stack].value_or(kEmptyStack);
    for (; !unknown.empty(); unknown.pop_back()) {
      if (shows(unknown.back())) path = table.push(path, function_of(unknown.back()));
      known_[unknown.back()] = path;
    }
    return path;
  }

 private:
  const Profile& profile_;
  TreeFrames frames_;
  std::vector<std::optional<StackId>> known_;
};

// A stack on its way from a match to its outermost frame.
struct Climb {
  StackId path = kEmptyStack;  // What is left of it.
  uint32_t rank = 0;           // Among the stacks by time. It orders rows of equal time.
  Nanos time = 0;
};

// A row of the callers, with the stacks that go on from it.
struct Branch {
  TreeNode node;
  uint32_t rank = UINT32_MAX;
  std::span<Climb> climbs;

  bool operator<(const Branch& other) const {
    return std::tie(node.total, other.rank) < std::tie(other.node.total, rank);
  }
};

// Moves each climb up by one frame, and returns the rows that they reach, with the largest last.
std::vector<Branch> branch_out(const StackTable& paths, std::span<Climb> climbs, uint32_t depth) {
  const auto by_function = [&](const Climb& a, const Climb& b) {
    return paths[a.path].frame < paths[b.path].frame;
  };
  if (!std::is_sorted(climbs.begin(), climbs.end(), by_function))
    std::sort(climbs.begin(), climbs.end(), by_function);
  std::vector<Branch> branches;
  size_t kept = 0;
  for (Climb climb : climbs) {
    const auto [parent, function] = paths[climb.path];
    if (branches.empty() || branches.back().node.function != function)
      branches.push_back({.node = {function, depth}, .climbs = climbs.subspan(kept, 0)});
    Branch& branch = branches.back();
    branch.node.total += climb.time;
    branch.rank = std::min(branch.rank, climb.rank);
    climb.path = parent;
    if (parent == kEmptyStack) {
      branch.node.self += climb.time;
    } else {
      climbs[kept++] = climb;
      branch.climbs = {branch.climbs.data(), branch.climbs.size() + 1};
    }
  }
  std::sort(branches.begin(), branches.end());
  return branches;
}

// The rows to keep: all with more time than `time`, and the first `ties` of those with just as much.
struct Cutoff {
  Nanos time = 0;
  size_t ties = SIZE_MAX;
};

Cutoff cutoff_of_largest(const StackTable& paths, std::vector<Climb> climbs, size_t rows) {
  std::priority_queue<Branch> pending({}, branch_out(paths, climbs, 0));
  Cutoff cutoff{UINT64_MAX, 0};
  for (; rows > 0 && !pending.empty(); --rows) {
    const Branch branch = pending.top();
    pending.pop();
    cutoff = {branch.node.total, branch.node.total == cutoff.time ? cutoff.ties + 1 : 1};
    for (const Branch& next : branch_out(paths, branch.climbs, 0)) pending.push(next);
  }
  return cutoff;
}

}  // namespace

std::vector<TreeNode> call_tree(const Profile& profile, TreeFrames frames) {
  Paths paths(profile, frames);
  std::vector<TreeNode> nodes(1);
  for (const auto& [stack, time] : time_by_stack(profile)) {
    const StackId path = paths.of(stack);
    nodes.resize(paths.table.size());
    nodes[path].total += time;
    if (paths.shows(stack)) nodes[path].self += time;
  }
  const Attribution attribution(profile);
  for (const Sample& sample : profile.samples) {
    if (!attribution.owner_of(sample)) continue;
    StackId owner = sample.stack;
    while (!profile.is_managed(profile.stacks[owner].frame)) owner = profile.stacks[owner].parent;
    nodes[paths.of(owner)].own += sample.weight;
  }
  std::vector<std::vector<StackId>> children(nodes.size());
  for (StackId path = paths.table.size() - 1; path != kEmptyStack; --path) {
    const auto [parent, function] = paths.table[path];
    nodes[path].function = function;
    nodes[parent].total += nodes[path].total;
    children[parent].push_back(path);
  }

  std::vector<TreeNode> ordered;
  for (std::vector<StackId> pending = {kEmptyStack}; !pending.empty();) {
    const StackId path = pending.back();
    pending.pop_back();
    if (path != kEmptyStack) ordered.push_back(nodes[path]);
    std::vector<StackId>& next = children[path];
    for (const StackId child : next) nodes[child].depth = path != kEmptyStack ? nodes[path].depth + 1 : 0;
    std::stable_sort(next.begin(), next.end(),
                     [&](StackId a, StackId b) { return nodes[a].total < nodes[b].total; });
    pending.insert(pending.end(), next.begin(), next.end());
  }
  return ordered;
}

CallerTree caller_tree(const Profile& profile, const std::vector<bool>& roots, TreeFrames frames,
                       TreeLimit limit) {
  Paths paths(profile, frames);
  std::vector<StackId> match_of(profile.stacks.size());
  for (StackId id = 1; id < match_of.size(); ++id)
    match_of[id] = roots[paths.function_of(id)] ? id : match_of[profile.stacks[id].parent];
  std::vector<Climb> climbs;
  for (const auto& [stack, time] : time_by_stack(profile)) {
    const StackId match = match_of[stack];
    if (match == kEmptyStack) continue;
    // The match is shown even if its kind is not.
    const StackId path = paths.table.push(paths.of(profile.stacks[match].parent), paths.function_of(match));
    climbs.push_back({path, static_cast<uint32_t>(climbs.size()), time});
  }

  Cutoff cutoff = limit.keeps_largest ? cutoff_of_largest(paths.table, climbs, limit.rows) : Cutoff();
  CallerTree tree;
  for (std::vector<Branch> pending = branch_out(paths.table, climbs, 0); !pending.empty();) {
    const Branch branch = pending.back();
    pending.pop_back();
    const bool is_tie = branch.node.total == cutoff.time;
    if (tree.rows.size() == limit.rows || branch.node.total < cutoff.time || (is_tie && cutoff.ties == 0)) {
      tree.is_cut = true;
      continue;
    }
    if (is_tie) --cutoff.ties;
    tree.rows.push_back(branch.node);
    const std::vector<Branch> next = branch_out(paths.table, branch.climbs, branch.node.depth + 1);
    pending.insert(pending.end(), next.begin(), next.end());
  }
  return tree;
}

}  // namespace jitscope::analysis
