#pragma once

#include <vector>

#include "analysis/dominators.h"

namespace jitscope::analysis {

struct TypeTotal {
  uint32_t type = 0;
  uint64_t count = 0;
  uint64_t self = 0;
  uint64_t retained = 0;  // The union over its instances.
};

// Most retained bytes first.
std::vector<TypeTotal> reachable_types(const HeapGraph& graph, const DominatorTree& tree);

// Most bytes first. They retain nothing.
std::vector<TypeTotal> unreachable_types(const HeapGraph& graph, const DominatorTree& tree);

// The objects of one type that those of the row above dominate.
struct Retainer {
  uint32_t depth = 0;
  NodeId largest = 0;
  uint64_t count = 0;
  uint64_t retained = 0;
};

// Depth first, down to those that retain a hundredth of the heap.
std::vector<Retainer> largest_retainers(const HeapGraph& graph, const DominatorTree& tree);

struct DuplicateString {
  NodeId first = 0;
  uint64_t count = 0;
  uint64_t wasted = 0;
};

// Reachable strings of equal content and size, with most wasted bytes first.
std::vector<DuplicateString> duplicate_strings(const HeapGraph& graph, const DominatorTree& tree);

}  // namespace jitscope::analysis
