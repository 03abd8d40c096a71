#include "interop/v8_profile/v8_tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "symbols/source_map_file.h"

namespace jitscope::interop {

using namespace analysis;

size_t V8Tree::index_of(const Json& id) {
  const auto found = indexes_.find(in_.number(id, "the id of a node"));
  if (found != indexes_.end()) return found->second;
  if (!may_have_gaps_) in_.fail(fmt::format("it has no node {}", in_.number(id, "")));
  profile_.add_warning(in_.import.name + " has lost some of its call frames, which are shown as [unknown]");
  return nodes_.size() - 1;
}

// Lines count from 0 in a call frame, and from 1 in the older nodes that have none.
Function V8Tree::function_of(const Json& node) const {
  if (node.IsNull()) return unknown_in("");
  const bool is_old = member(node, "callFrame").IsNull();
  const Json& frame = is_old ? node : member(node, "callFrame");
  const auto position = [&](const char* key) {
    const Json& value = member(frame, key);
    return value.IsNull()
               ? 0
               : static_cast<uint32_t>(std::clamp(in_.number(value, key) + (is_old ? 0 : 1), 0.0, 4e9));
  };
  const std::string name(text_of(member(frame, "functionName")));
  const std::string url(text_of(member(frame, "url")));
  return {name.empty() ? "(anonymous)" : name,
          url.starts_with("file://") ? symbols::path_of_file_url(url) : url, position("lineNumber"),
          position("columnNumber"),
          name.starts_with('(') && name != "(anonymous)" && url.empty() ? FunctionKind::runtime
                                                                        : FunctionKind::managed};
}

// Returns the parent of each node.
std::vector<std::optional<size_t>> V8Tree::read_nodes(std::span<const Json* const> parts) {
  std::vector<std::optional<size_t>> parents;
  const bool is_nested = member(*parts[0], "head").IsObject();
  if (is_nested) nodes_.push_back({&member(*parts[0], "head")});
  for (const Json* part : parts.first(is_nested ? 0 : parts.size())) {
    for (const Json& node : in_.list(*part, "nodes")) nodes_.push_back({&node});
  }
  parents.resize(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Json& node = *nodes_[i].json;
    if (!node.IsObject()) in_.fail("a node is not an object");
    if (!indexes_.emplace(in_.number(member(node, "id"), "id"), i).second && !is_nested)
      in_.fail("two nodes have one id");
    if (!is_nested) continue;
    for (const Json& child : in_.list(node, "children")) nodes_.push_back({&child});
    parents.resize(nodes_.size(), i);
  }
  if (may_have_gaps_) nodes_.push_back({&null_json()});
  parents.resize(nodes_.size());
  for (size_t i = 0; i < nodes_.size() && !is_nested; ++i) {
    for (const Json& child : in_.list(*nodes_[i].json, "children")) {
      if (!may_have_gaps_ || indexes_.contains(in_.number(child, "the id of a node")))
        parents[index_of(child)] = i;
    }
    if (const Json& parent = member(*nodes_[i].json, "parent"); !parent.IsNull())
      parents[i] = index_of(parent);
  }
  return parents;
}

V8Tree::V8Tree(JsonImport& in, std::span<const Json* const> parts, bool may_have_gaps)
    : in_(in), may_have_gaps_(may_have_gaps) {
  const auto parents = read_nodes(parts);
  std::vector<bool> is_done(nodes_.size());
  for (size_t first = 0; first < nodes_.size(); ++first) {
    std::vector<size_t> path;
    for (std::optional<size_t> index = first; index && !is_done[*index]; index = parents[*index]) {
      if (path.size() == nodes_.size()) in_.fail("a node is its own ancestor");
      path.push_back(*index);
    }
    for (; !path.empty(); path.pop_back()) {
      Node& node = nodes_[path.back()];
      const auto parent = parents[path.back()];
      const Function function = function_of(*node.json);
      is_done[path.back()] = true;
      if (parent || function.name != "(root)")
        node.stack = push_frame(profile_, parent ? nodes_[*parent].stack : kEmptyStack, function);
      for (const Json& tick : in_.list(*node.json, "positionTicks"))
        node.ticks.emplace_back(in_.amount(member(tick, "line"), "line"),
                                in_.amount(member(tick, "ticks"), "ticks"));
    }
  }
}

StackId V8Tree::leaf_of(const Node& node) {
  return node.stack != kEmptyStack ? node.stack : push_frame(profile_, kEmptyStack, function_of(*node.json));
}

Sample& V8Tree::add_sample(Node& node, uint64_t most, uint32_t line) {
  StackId stack = leaf_of(node);
  while (!node.ticks.empty() && node.ticks.back().second == 0) node.ticks.pop_back();
  if (line == 0 && !node.ticks.empty()) {
    line = node.ticks.back().first;
    node.ticks.back().second -= most = std::min(most, node.ticks.back().second);
  }
  if (line != 0) {
    Frame frame = profile_.frames[profile_.stacks[stack].frame];
    frame.line = line;
    stack = profile_.stacks.push(profile_.stacks[stack].parent, profile_.frames.intern(frame));
  }
  const std::string& name = profile_.function_of(profile_.stacks[stack].frame).name;
  return profile_.samples.emplace_back(Sample{0, most, stack, 0,
                                              name == "(garbage collector)" ? Activity::collecting
                                              : name == "(idle)"            ? Activity::waiting
                                                                            : Activity::running});
}

void weigh_by_time(std::span<Sample> samples, Nanos end) {
  for (size_t i = 0; i < samples.size(); ++i)
    samples[i].weight = (i + 1 < samples.size() ? samples[i + 1].time : end) - samples[i].time;
}

}  // namespace jitscope::interop
