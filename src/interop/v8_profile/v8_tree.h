#pragma once

// The tree of call frames that all of V8's profiles have: nested below `head`, or a list of `nodes`.

#include <map>

#include "interop/input/json_import.h"

namespace jitscope::interop {

class V8Tree {
 public:
  struct Node {
    const Json* json;
    analysis::StackId stack = analysis::kEmptyStack;
    // For each line, the samples that are yet to be placed.
    std::vector<std::pair<uint32_t, uint64_t>> ticks;
  };

  // Adds the stacks to the profile. In a trace, the nodes come in several `parts`, and some may be lost.
  V8Tree(JsonImport& in, std::span<const Json* const> parts, bool may_have_gaps = false);

  std::span<Node> nodes() { return nodes_; }

  // The node of the next sample.
  Node& take_node(SampleList& ids) { return nodes_[index_of(Json(in_.take(ids, "the id of a node")))]; }

  analysis::StackId leaf_of(const Node& node);

  // Adds a sample that weighs at most so much. Without a `line`, it goes by the node's ticks, which say how
  // many samples each line has, but not which.
  analysis::Sample& add_sample(Node& node, uint64_t most = 1, uint32_t line = 0);

 private:
  size_t index_of(const Json& id);
  analysis::Function function_of(const Json& node) const;
  std::vector<std::optional<size_t>> read_nodes(std::span<const Json* const> parts);

  JsonImport& in_;
  analysis::Profile& profile_ = in_.profile;
  bool may_have_gaps_;
  std::vector<Node> nodes_;           // With gaps, the last stands for all that are lost.
  std::map<double, size_t> indexes_;  // By id.
};

// V8's samples have no weight, so each lasts until the next, and the last until `end`. They are in order.
void weigh_by_time(std::span<analysis::Sample> samples, Nanos end);

}  // namespace jitscope::interop
