#pragma once

// Recognises the properties in a heap snapshot that are dictionary keys.

#include <unordered_map>

#include "analysis/heap/heap_graph.h"

namespace jitscope::analysis {

// Tells the keys of an object that is used as a dictionary from fields. No engine's snapshot says which is
// which, so this goes by their names and by how many there are.
class DictionaryKeys {
 public:
  explicit DictionaryKeys(const HeapGraph& graph);

  // `edge` is an index into HeapGraph::edges. It is fastest to ask for the edges of one node together.
  bool is_key(NodeId node, uint32_t edge);

 private:
  bool is_property(uint32_t edge) const;

  const HeapGraph& graph_;
  uint32_t plain_type_ = kNoNode;
  NodeId counted_ = kNoNode;
  std::unordered_map<uint32_t, uint32_t> counts_;  // Of that node's properties, by the type of their values.
};

}  // namespace jitscope::analysis
