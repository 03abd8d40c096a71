#include "analysis/heap/retained_sizes.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace jitscope::analysis {

RetainedSizes::RetainedSizes(const DominatorTree& tree)
    : tree_(tree), ranks_(tree.nodes.size()), ends_(tree.nodes.size()), places_(tree.nodes.size()) {
  // Each rank has the size of its subtree here, and once it is placed, the place of its next child.
  std::vector<uint32_t> next(ranks_.size(), 1);
  for (size_t rank = next.size() - 1; rank > 0; --rank) next[tree.dominators[rank]] += next[rank];
  ends_[0] = std::exchange(next[0], 1);
  for (uint32_t rank = 1; rank < next.size(); ++rank) {
    uint32_t& parents_next = next[tree.dominators[rank]];
    const uint32_t place = places_[rank] = parents_next;
    ranks_[place] = rank;
    ends_[place] = parents_next += std::exchange(next[rank], place + 1);
  }

  for (const auto& [holder, held] : tree.table_dominators) {
    const uint32_t from = places_[holder];
    const uint32_t to = places_[held];
    if (to < from || to >= ends_[from]) links_.emplace_back(from, to);
  }
  std::sort(links_.begin(), links_.end());
}

RetainedSizes::Places RetainedSizes::outermost(std::span<const uint32_t> places) const {
  Places outer;
  for (const uint32_t place : places) {
    if (outer.empty() || place >= ends_[outer.back()]) outer.push_back(place);
  }
  return outer;
}

RetainedSizes::Places RetainedSizes::freed_through_tables(const Places& newly_freed,
                                                          const Places& freed) const {
  Places found;
  auto link = links_.begin();
  for (const uint32_t place : newly_freed) {
    if (link != links_.end() && link->first < place)
      link = std::lower_bound(link, links_.end(), std::pair(place, 0U));
    for (; link != links_.end() && link->first < ends_[place]; ++link) {
      const auto after = std::upper_bound(freed.begin(), freed.end(), link->second);
      if (after == freed.begin() || link->second >= ends_[after[-1]]) found.push_back(link->second);
    }
  }
  std::sort(found.begin(), found.end());
  return outermost(found);
}

uint64_t RetainedSizes::of(std::span<const uint32_t> places) const {
  Places freed = outermost(places);
  for (Places more = freed_through_tables(freed, freed); !more.empty();
       more = freed_through_tables(more, freed)) {
    const auto first_new = freed.insert(freed.end(), more.begin(), more.end());
    std::inplace_merge(freed.begin(), first_new, freed.end());
    freed = outermost(freed);
  }
  uint64_t bytes = 0;
  for (const uint32_t place : freed) bytes += tree_.retained[ranks_[place]];
  return bytes;
}

uint64_t RetainedSizes::of_node(NodeId node) const { return of({&places_[tree_.ranks[node]], 1}); }

std::vector<uint64_t> RetainedSizes::by_group(size_t count,
                                              const std::function<uint32_t(NodeId)>& group_of) const {
  std::vector<uint32_t> groups(ranks_.size());
  std::vector<uint32_t> starts(count + 1);
  for (uint32_t place = 0; place < groups.size(); ++place) ++starts[groups[place] = group_of(node_at(place))];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Places members(groups.size());
  for (auto place = static_cast<uint32_t>(groups.size()); place-- > 0;)
    members[--starts[groups[place]]] = place;
  std::vector<uint64_t> bytes(count);
  for (size_t group = 0; group < count; ++group)
    bytes[group] = of(std::span(members).subspan(starts[group], starts[group + 1] - starts[group]));
  return bytes;
}

}  // namespace jitscope::analysis
