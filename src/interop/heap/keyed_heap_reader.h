#pragma once

// The base class of the readers for formats that refer to objects by keys, such as addresses. An edge may
// come before its object, so until the end targets are the numbers that keys get as they are first seen.

#include <map>

#include "format/address_table.h"
#include "interop/heap/binary_heap_reader.h"

namespace jitscope::interop {

class KeyedHeapReader : protected BinaryHeapReader {
 protected:
  using EdgeKind = analysis::EdgeKind;
  using HeapEdge = analysis::HeapEdge;
  using HeapGraph = analysis::HeapGraph;
  using HeapNode = analysis::HeapNode;
  using NodeId = analysis::NodeId;

  explicit KeyedHeapReader(analysis::ByteSource& source) : BinaryHeapReader(source) {
    add_node({.type = graph_.types.intern("(synthetic)")});
  }

  uint32_t number_of(uint64_t key) {
    const auto [number, is_new] = keys_.intern(key);
    if (is_new) nodes_by_key_.push_back(analysis::kNoNode);
    if (number > HeapGraph::kMaxCount / 2)
      source_.fail(fmt::format("it has over {} objects", HeapGraph::kMaxCount / 2));
    return number - 1;
  }

  NodeId add_object(uint64_t key, const HeapNode& node) {
    const uint32_t number = number_of(key);
    if (nodes_by_key_[number] != analysis::kNoNode)
      source_.fail(fmt::format("two objects have the key {:#x}", key));
    return nodes_by_key_[number] = add_node(node);
  }

  HeapGraph finish_keyed(size_t string_limit) {
    for (NodeId& node : nodes_by_key_) {
      if (node == analysis::kNoNode) node = add_node({.type = graph_.types.intern("(missing)")});
    }
    for (HeapEdge& edge : graph_.edges) edge.target = nodes_by_key_[edge.target];
    for (analysis::Ephemeron& entry : ephemerons_)
      entry = {nodes_by_key_[entry.key], nodes_by_key_[entry.value], nodes_by_key_[entry.table]};
    add_roots();
    return finish(string_limit);
  }

  format::AddressTable keys_;
  std::vector<NodeId> nodes_by_key_;
  std::map<uint32_t, std::vector<HeapEdge>> roots_;  // By kind.

 private:
  NodeId add_node(HeapNode node) {
    node.id = static_cast<uint32_t>(graph_.nodes.size() + 1);
    node.edges_end = edge_count();
    graph_.nodes.push_back(node);
    return node.id - 1;
  }

  // Each kind of root becomes a node below the first.
  void add_roots() {
    std::vector<HeapEdge> kinds;
    for (auto& [kind, edges] : roots_) {
      for (HeapEdge& edge : edges) {
        edge.target = nodes_by_key_[edge.target];
        if (graph_.texts[kind] == "finalizer queue") edge = HeapEdge{edge.target, 0, EdgeKind::finalizer};
      }
      graph_.edges.insert(graph_.edges.end(), edges.begin(), edges.end());
      const std::string name = '(' + std::string(graph_.texts[kind]) + ')';
      const NodeId node = add_node({.type = graph_.nodes[analysis::kRootNode].type, .name = add_text(name)});
      kinds.push_back(HeapEdge{node, static_cast<uint32_t>(kinds.size()), EdgeKind::element});
    }
    graph_.edges.insert(graph_.edges.begin(), kinds.begin(), kinds.end());
    for (HeapNode& node : graph_.nodes) node.edges_end += kinds.size();
  }
};

}  // namespace jitscope::interop
