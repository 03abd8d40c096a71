#pragma once

// Computes the tables of the `heap` report: totals by type, the largest retainers, and duplicate strings.

#include <vector>

#include "analysis/heap/retained_sizes.h"

namespace jitscope::analysis {

struct TypeTotal {
  uint32_t type = 0;
  uint64_t count = 0;
  uint64_t self = 0;
  uint64_t retained = 0;  // The union over its instances.
};

// Most retained bytes first.
std::vector<TypeTotal> reachable_types(const HeapGraph& graph, const RetainedSizes& sizes);

// Most bytes first. They retain nothing.
struct UnreachableTypes {
  std::vector<TypeTotal> finalizing;  // Kept only until finalizers have run.
  std::vector<TypeTotal> garbage;
};

UnreachableTypes unreachable_types(const HeapGraph& graph, const DominatorTree& tree);

// Their counts and their own bytes, added up.
TypeTotal sum_of(std::span<const TypeTotal> totals);

// Objects of one type in the dominator tree. None of them dominates another.
struct DominatedGroup {
  NodeId largest = kRootNode;
  uint64_t retained = 0;
  std::vector<uint32_t> ranks;  // In order.
};

// The objects directly below `ranks` in the dominator tree, by type and with most retained bytes first.
std::vector<DominatedGroup> groups_below(const HeapGraph& graph, const RetainedSizes& sizes,
                                         std::span<const uint32_t> ranks);

// The objects of one type that those of the row above dominate.
struct Retainer {
  uint32_t depth = 0;
  NodeId largest = 0;
  uint64_t count = 0;
  uint64_t retained = 0;
};

// Depth first, down to those that retain a hundredth of the heap.
std::vector<Retainer> largest_retainers(const HeapGraph& graph, const RetainedSizes& sizes);

struct DuplicateString {
  NodeId first = 0;
  uint64_t count = 0;
  uint64_t wasted = 0;
};

// Reachable strings of equal content and size, with most wasted bytes first.
std::vector<DuplicateString> duplicate_strings(const HeapGraph& graph, const DominatorTree& tree);

}  // namespace jitscope::analysis
