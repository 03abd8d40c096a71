#include "analysis/heap/retained_sizes.h"

#include <algorithm>
#include <utility>

namespace jitscope::analysis {

RetainedSizes::Ranks RetainedSizes::outermost(std::span<const uint32_t> ranks) const {
  Ranks outer;
  for (const uint32_t rank : ranks) {
    if (outer.empty() || rank >= tree_.ends[outer.back()]) outer.push_back(rank);
  }
  return outer;
}

RetainedSizes::Ranks RetainedSizes::freed_through_tables(const Ranks& newly_freed, const Ranks& freed) const {
  Ranks found;
  auto link = tree_.table_dominators.begin();
  for (const uint32_t rank : newly_freed) {
    if (link != tree_.table_dominators.end() && link->first < rank)
      link = std::lower_bound(link, tree_.table_dominators.end(), std::pair(rank, 0U));
    for (; link != tree_.table_dominators.end() && link->first < tree_.ends[rank]; ++link) {
      const auto after = std::upper_bound(freed.begin(), freed.end(), link->second);
      if (after == freed.begin() || link->second >= tree_.ends[after[-1]]) found.push_back(link->second);
    }
  }
  std::sort(found.begin(), found.end());
  return outermost(found);
}

uint64_t RetainedSizes::of(std::span<const uint32_t> ranks) const {
  Ranks freed = outermost(ranks);
  for (Ranks more = freed_through_tables(freed, freed); !more.empty();
       more = freed_through_tables(more, freed)) {
    const auto first_new = freed.insert(freed.end(), more.begin(), more.end());
    std::inplace_merge(freed.begin(), first_new, freed.end());
    freed = outermost(freed);
  }
  uint64_t bytes = 0;
  for (const uint32_t rank : freed) bytes += tree_.retained[rank];
  return bytes;
}

uint64_t RetainedSizes::of_node(NodeId node) const { return of({&tree_.ranks[node], 1}); }

std::vector<uint64_t> RetainedSizes::by_group(size_t count,
                                              const std::function<uint32_t(NodeId)>& group_of) const {
  std::vector<uint64_t> bytes(count);
  std::vector<uint32_t> ends(count);
  // The members that no other member dominates. Without weak tables, their sum is enough.
  std::vector<Ranks> outer(tree_.table_dominators.empty() ? 0 : count);
  for (uint32_t rank = 0; rank < tree_.nodes.size(); ++rank) {
    const uint32_t group = group_of(tree_.nodes[rank]);
    if (rank < ends[group]) continue;
    ends[group] = tree_.ends[rank];
    bytes[group] += tree_.retained[rank];
    if (!outer.empty()) outer[group].push_back(rank);
  }
  for (size_t group = 0; group < outer.size(); ++group) bytes[group] = of(std::exchange(outer[group], {}));
  return bytes;
}

}  // namespace jitscope::analysis
