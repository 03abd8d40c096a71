#include "analysis/cpu/flame_tree.h"

#include <algorithm>

#include "analysis/calls/call_summary.h"
#include "analysis/cpu/attribution.h"
#include "analysis/cpu/run_noise.h"
#include "base/error.h"

namespace jitscope::analysis {

FlameTree flames_of_samples(const Profile& profile) {
  std::vector<Estimate> totals(profile.stacks.size());
  for (const Sample& sample : profile.samples)
    totals[sample.stack] += estimate_of(profile.measure, sample.weight);
  for (StackId id = profile.stacks.size() - 1; id > 0; --id) totals[profile.stacks[id].parent] += totals[id];

  const Attribution attribution(profile);
  FlameTree boxes = {{.width = totals[0].value, .change = {.after = totals[0]}}};
  std::vector<double> heaviest = {0};
  StackTable paths;  // Of functions. Its ids are those of the boxes.
  std::vector<StackId> path_of(totals.size());
  for (StackId id = 1; id < totals.size(); ++id) {
    if (totals[id].value == 0) continue;
    const StackId parent = path_of[profile.stacks[id].parent];
    const FunctionId function = profile.frames[profile.stacks[id].frame].function;
    const StackId path = path_of[id] = paths.push(parent, function);
    if (path == boxes.size()) {
      boxes.push_back({parent, function});
      heaviest.push_back(0);
    }
    FlameBox& box = boxes[path];
    box.width += totals[id].value;
    box.change.after += totals[id];
    if (totals[id].value <= heaviest[path]) continue;
    heaviest[path] = totals[id].value;
    box.tier = attribution.tier_of(id);
  }
  return boxes;
}

FlameTree flames_of_calls(const Profile& profile) {
  if (has_only_counts(profile))
    throw Error("a flame graph of calls needs their times and callers; record without --counts-only");
  const CallSummary summary = summarize_calls(profile);
  FlameTree boxes = {{.change = {.after = {static_cast<double>(summary.calls)}}}};
  std::vector<uint32_t> open = {0};
  for (const CallTreeLine& line : tree_of(summary)) {
    open.resize(line.depth + 1);
    const auto time = static_cast<double>(line.link.total);
    boxes.push_back(
        {open.back(), *line.link.function, {}, time, {.after = {static_cast<double>(line.link.calls)}}});
    if (line.depth == 0) boxes[0].width += time;
    open.push_back(static_cast<uint32_t>(boxes.size() - 1));
  }
  // Callees that stand for all calls of a function can be wider than the one box that they are below.
  std::vector<double> below(boxes.size());
  for (size_t id = 1; id < boxes.size(); ++id) below[boxes[id].parent] += boxes[id].width;
  for (size_t id = 1; id < boxes.size(); ++id) {
    const uint32_t parent = boxes[id].parent;
    if (below[parent] > boxes[parent].width) boxes[id].width *= boxes[parent].width / below[parent];
  }
  return boxes;
}

FlameTree compare_flames(std::vector<FlameTree> runs, size_t old_runs, const FunctionMatcher& matcher) {
  StackTable paths;
  std::vector<Estimate> amounts;  // By path, and then by run.
  std::vector<StackId> path_of;
  for (size_t run = 0; run < runs.size(); ++run) {
    path_of.assign(runs[run].size(), kEmptyStack);
    for (size_t id = 0; id < path_of.size(); ++id) {
      const FlameBox& box = runs[run][id];
      if (id > 0) path_of[id] = paths.push(path_of[box.parent], matcher.number_of(run, box.function));
      amounts.resize(paths.size() * runs.size());
      amounts[path_of[id] * runs.size() + run] += box.change.after;
    }
  }
  FlameTree boxes = std::move(runs.back());
  // Only the boxes that are wide enough to look at count as chances to be wrong.
  size_t among = 0;
  double widths = 0;
  for (const FlameBox& box : boxes) {
    if (box.width <= boxes[0].width / 200) continue;
    ++among;
    widths += box.width;
  }
  for (size_t id = 0; id < boxes.size(); ++id) {
    boxes[id].change = judge_row(std::span(amounts).subspan(path_of[id] * runs.size(), runs.size()), old_runs,
                                 among, widths > 0 ? boxes[id].width / widths : 0);
  }
  return boxes;
}

}  // namespace jitscope::analysis
