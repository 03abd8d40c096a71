#pragma once

// The in-memory form of a heap snapshot from any runtime. It uses flat arrays, with 20 bytes for an object
// and 8 for a reference.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/interner.h"

namespace jitscope::analysis {

using NodeId = uint32_t;  // An index into HeapGraph::nodes.
constexpr NodeId kRootNode = 0;
constexpr NodeId kNoNode = UINT32_MAX;

// Texts by number, in one block. Number 0 is empty.
class TextPool {
 public:
  // Build a text in this, and then call finish().
  std::string& bytes() { return bytes_; }
  uint32_t finish() {
    ends_.push_back(bytes_.size());
    return size() - 1;
  }

  uint32_t add(std::string_view text) {
    bytes_ += text;
    return finish();
  }

  uint32_t size() const { return static_cast<uint32_t>(ends_.size() - 1); }
  std::string_view operator[](uint32_t id) const {
    return std::string_view(bytes_).substr(ends_[id], ends_[id + 1] - ends_[id]);
  }

 private:
  std::string bytes_;
  std::vector<uint64_t> ends_ = {0, 0};
};

enum class EdgeKind : uint32_t {
  field,
  element,    // Its label is an index, not a text.
  ephemeron,  // From the key of a weak table to its value.
  weak,
  table_value,  // From a weak table to a value whose key is alive. Paths go through the key.
  finalizer,    // To an object that is dead, and is kept only until a finalizer has run.
};

struct HeapEdge {
  static constexpr uint32_t kMaxLabel = (1U << 29) - 1;

  NodeId target = 0;
  uint32_t label : 29 = 0;
  EdgeKind kind : 3 = EdgeKind::field;

  bool retains() const { return kind < EdgeKind::weak; }
};

#pragma pack(push, 4)
struct HeapNode {
  uint64_t size : 42 = 0;
  uint64_t type : 22 = 0;
  uint32_t id = 0;         // The runtime's own.
  uint32_t name : 31 = 0;  // A string's content, or the name of a function or a root.
  uint32_t is_string : 1 = 0;
  uint32_t edges_end = 0;  // Its edges follow those of the node before.
};
#pragma pack(pop)
static_assert(sizeof(HeapNode) == 20);

// An entry of a weak table. Its value lives as long as both the key and the table do.
struct Ephemeron {
  NodeId key = 0;
  NodeId value = 0;
  NodeId table = 0;  // The key, if the snapshot does not say.
};

// Whether the label of an edge can be the program's data, as the key of a dictionary is.
enum class HeapLabels {
  unknown,  // Any can.
  v8,       // Those that HeapGraph::is_property marks can.
  fields,   // None can: classes declare them all.
};

struct HeapGraph {
  static constexpr uint64_t kMaxCount = UINT32_MAX - 1;
  static constexpr uint64_t kMaxBytes = uint64_t{1} << 41;  // Of all objects together.
  static constexpr uint32_t kMaxTypes = 1U << 22;

  std::vector<HeapNode> nodes;  // Never empty.
  std::vector<HeapEdge> edges;
  TextPool texts;
  Interner<std::string> types;
  size_t string_limit = SIZE_MAX;  // A string's content is cut at about this many characters.
  HeapLabels labels = HeapLabels::unknown;
  std::vector<bool> is_property;  // By edge, for HeapLabels::v8.
  // For a snapshot at exit, the most that a full collection had left alive. 0 if that is not known.
  uint64_t peak_bytes = 0;
  bool has_lost_scope = false;     // The variables of the main script were collected before it.
  std::vector<std::string> notes;  // What its reader wants the user to know.

  // Adds the edges from keys and tables to values.
  void add_ephemerons(const std::vector<Ephemeron>& entries);

  // Marks what strong edges reach from `start`, and stops at what is marked already.
  void spread(NodeId start, std::vector<bool>& reached,
              const std::function<void(NodeId)>& on_reached = {}) const;

  // For a rare kind. `visit` gets the source and the edge.
  void each_edge_of_kind(EdgeKind kind, const std::function<void(NodeId, HeapEdge)>& visit) const;

  // The source of the edge with that index. It is quick if that is `from`, or a little after it.
  NodeId source_of(uint32_t edge, NodeId from) const;

  uint32_t edges_start(NodeId node) const { return node == 0 ? 0 : nodes[node - 1].edges_end; }
  std::span<const HeapEdge> edges_of(NodeId node) const {
    return {edges.data() + edges_start(node), edges.data() + nodes[node].edges_end};
  }
};

}  // namespace jitscope::analysis
