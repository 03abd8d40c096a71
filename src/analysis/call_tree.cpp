#include "analysis/call_tree.h"

#include <algorithm>

#include "analysis/hot_spots.h"

namespace jitscope::analysis {
namespace {

// `path_of` turns a stack's functions, outermost first, into a path from a root of the tree.
template <class PathOf>
std::vector<TreeNode> build(const Profile& profile, PathOf path_of) {
  StackTable paths;
  std::vector<TreeNode> nodes(1);
  for (const auto& [stack, weight] : time_by(profile, [](const Sample& sample) { return sample.stack; })) {
    std::vector<FunctionId> functions = profile.stacks.frames_of(stack);
    for (FunctionId& entry : functions) entry = profile.frames[entry].function;
    path_of(functions);
    StackId path = kEmptyStack;
    for (uint32_t depth = 0; depth < functions.size(); ++depth) {
      path = paths.push(path, functions[depth]);
      if (path == nodes.size()) nodes.push_back({functions[depth], depth});
      nodes[path].total += weight;
    }
    nodes[path].self += weight;
  }

  std::vector<std::vector<StackId>> children(nodes.size());
  for (StackId path = paths.size() - 1; path != kEmptyStack; --path)
    children[paths[path].parent].push_back(path);
  std::vector<TreeNode> ordered;
  for (std::vector<StackId> pending = {kEmptyStack}; !pending.empty();) {
    const StackId path = pending.back();
    pending.pop_back();
    if (path != kEmptyStack) ordered.push_back(nodes[path]);
    std::vector<StackId>& next = children[path];
    std::stable_sort(next.begin(), next.end(),
                     [&](StackId a, StackId b) { return nodes[a].total < nodes[b].total; });
    pending.insert(pending.end(), next.begin(), next.end());
  }
  return ordered;
}

void drop_hidden(const Profile& profile, TreeFrames frames, std::vector<FunctionId>& path,
                 size_t keep_first) {
  if (frames == TreeFrames::all || path.empty()) return;
  const auto is_hidden = [&](FunctionId id) { return profile.functions[id].kind != FunctionKind::managed; };
  path.erase(std::remove_if(path.begin() + static_cast<std::ptrdiff_t>(keep_first), path.end(), is_hidden),
             path.end());
}

}  // namespace

std::vector<TreeNode> call_tree(const Profile& profile, TreeFrames frames) {
  return build(profile, [&](std::vector<FunctionId>& path) { drop_hidden(profile, frames, path, 0); });
}

std::vector<TreeNode> caller_tree(const Profile& profile, const std::vector<bool>& roots, TreeFrames frames) {
  return build(profile, [&](std::vector<FunctionId>& path) {
    while (!path.empty() && !roots[path.back()]) path.pop_back();
    std::reverse(path.begin(), path.end());
    drop_hidden(profile, frames, path, 1);
  });
}

}  // namespace jitscope::analysis
