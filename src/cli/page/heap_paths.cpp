#include "cli/page/heap_paths.h"

#include <algorithm>
#include <unordered_map>

namespace jitscope::cli {

using namespace analysis;

std::span<const RankedPath> heaviest_paths(std::span<const RankedPath> ranked) {
  constexpr size_t kFewest = 3;
  constexpr size_t kMost = 20;
  constexpr uint64_t kLeastBytes = 20'000;
  size_t count = 0;
  while (count < std::min(ranked.size(), kMost) &&
         (count < kFewest || ranked[count].retained >= std::max(kLeastBytes, ranked[0].retained / 1000)))
    ++count;
  return ranked.first(count);
}

void PagePaths::add(const HeapSteps& steps, std::span<const std::vector<RankedPath>> by_type,
                    std::span<const TypeTotal> wanted_types, const KeptPaths& objects) {
  const std::vector<PathGroup>& groups = steps.paths.groups();
  Rows& rows = snapshots_.emplace_back();
  rows.reserve(groups.size());
  for (const PathGroup& group : groups) {
    const uint32_t example = objects.index_of(group.example);
    rows.push_back({.step = steps.to(group.example, PathOf::group, texts_),
                    .parent = group.parent,
                    .shape = shapes_.intern(group.shape),
                    .example = example != KeptPaths::kNotKept ? example : 0,
                    .count = group.count,
                    .self = group.self,
                    .repeats = group.repeats});
  }
  is_wanted_.resize(shapes_.size());
  const auto row_of = [&](const RankedPath& path) -> Row& { return rows[path.group - groups.data()]; };
  for (const std::vector<RankedPath>& paths : by_type) {
    for (const RankedPath& path : paths) row_of(path).retained = path.retained;
  }
  for (const TypeTotal& total : wanted_types) {
    for (const RankedPath& path : by_type[total.type]) row_of(path).is_of_wanted_type = true;
    for (const RankedPath& path : heaviest_paths(by_type[total.type])) is_wanted_[row_of(path).shape] = true;
  }
}

// For each type the path that `diff` names, and a few more that grew most of all.
void PagePaths::want_grown(const Rows& now, const std::vector<uint64_t>& old_bytes) {
  constexpr size_t kOfAnyType = 30;
  using Growth = std::pair<uint64_t, uint32_t>;  // Bytes, and a shape.
  std::vector<Growth> all;
  std::unordered_map<uint32_t, Growth> by_type;
  for (const Row& row : now) {
    if (!row.is_of_wanted_type || row.self <= old_bytes[row.shape]) continue;
    const Growth growth = all.emplace_back(row.self - old_bytes[row.shape], row.shape);
    if (Growth& most = by_type[row.step.type]; growth.first > most.first) most = growth;
  }
  const auto end = all.begin() + std::min(all.size(), kOfAnyType);
  std::nth_element(all.begin(), end, all.end(), std::greater());
  for (const Growth& growth : std::span(all.begin(), end)) is_wanted_[growth.second] = true;
  for (const auto& [type, growth] : by_type) is_wanted_[growth.second] = true;
}

void PagePaths::write_table(JsonWriter& json, const Rows& rows, HeapTexts& texts,
                            HashInterner<uint32_t>& shapes) const {
  KeptPaths kept(rows.size(), [&](uint32_t row) { return rows[row].parent; });
  for (uint32_t row = 0; row < rows.size(); ++row) {
    if (is_wanted_[rows[row].shape]) kept.keep(row);
  }
  std::vector<HeapStep> steps;
  for (const uint32_t row : kept.items()) {
    HeapStep& step = steps.emplace_back(rows[row].step);
    for (uint32_t* text : {&step.edge, &step.type, &step.name}) *text = texts.intern(texts_[*text]);
  }
  write_steps(json, steps);
  const ColumnWriter column(json, kept.items());
  column("above", [&](uint32_t row) { return kept.index_above(row); });
  column("depth", [&](uint32_t row) { return kept.depth_of(row); });
  // The others are here only as steps, so another snapshot may have them and not say so.
  column("shape",
         [&](uint32_t row) { return is_wanted_[rows[row].shape] ? shapes.intern(rows[row].shape) + 1 : 0; });
  column("example", [&](uint32_t row) { return rows[row].example; });
  column("count", [&](uint32_t row) { return rows[row].count; });
  column("self", [&](uint32_t row) { return rows[row].self; });
  column("retained", [&](uint32_t row) { return rows[row].retained; });
  column("repeats", [&](uint32_t row) { return rows[row].repeats; });
}

void PagePaths::write(JsonWriter& json, HeapTexts& texts) {
  for (const Rows& old : snapshots_) {
    std::vector<uint64_t> old_bytes(shapes_.size());
    for (const Row& row : old) old_bytes[row.shape] = row.self;
    for (const Rows& now : snapshots_) want_grown(now, old_bytes);
  }
  HashInterner<uint32_t> shapes;
  json.objects("paths", snapshots_, [&](const Rows& rows) { write_table(json, rows, texts, shapes); });
}

}  // namespace jitscope::cli
