// V8's .cpuprofile and .heapprofile.

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "analysis/cpu/hot_spots.h"
#include "interop/v8_profile/v8_tree.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

class V8Reader {
 public:
  V8Reader(const Import& import, const Json& root, std::string_view format)
      : in_(import, format), root_(root), tree_(in_, std::array{&root}) {}

  Profile read_heap() {
    profile_.measure = {"space", std::string(Measure::kBytes)};
    choose_index(in_.import, {&profile_.measure.name, 1});
    uint64_t least = UINT64_MAX;
    for (const V8Tree::Node& node : tree_.nodes()) {
      const uint64_t size = in_.amount(member(*node.json, "selfSize"), "selfSize");
      if (size == 0) continue;
      profile_.samples.push_back(Sample{0, size, tree_.leaf_of(node), 0, Activity::running});
      if (in_.import.options.wants_allocations) add_allocated(profile_, profile_.samples.back(), 0, "");
      least = std::min(least, size);
    }
    finish_import(in_.import, profile_);
    const size_t samples = in_.sample_list(root_, "samples").size();
    profile_.measure.quantum = samples > 0
                                   ? static_cast<double>(total_time(profile_)) / static_cast<double>(samples)
                                   : static_cast<double>(least);
    return std::move(profile_);
  }

  Profile read_cpu() {
    SampleList ids = in_.sample_list(root_, "samples");
    profile_.samples.reserve(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) tree_.add_sample(tree_.take_node(ids));
    if (ids.size() == 0) {
      profile_.measure.quantum = 1;
      for (V8Tree::Node& node : tree_.nodes()) add_hits(node);
    }
    read_times(ids.size());

    std::vector<std::string> names = {"samples"};
    if (profile_.has_times) names.emplace_back("wall");
    const size_t index =
        choose_index(in_.import, names, in_.import.options.prefers_time ? names.size() - 1 : 0);
    profile_.measure.name = names[index];
    profile_.measure.unit = index == 0 ? Measure::kCount : Measure::kTime;
    profile_.session.wall = true;
    if (index != 0) weigh_by_time(profile_.samples, profile_.duration);
    finish_import(in_.import, profile_);
    return std::move(profile_);
  }

 private:
  void add_hits(V8Tree::Node& node) {
    for (uint64_t left = in_.amount(member(*node.json, "hitCount"), "hitCount"); left > 0;)
      left -= tree_.add_sample(node, left).weight;
  }

  // In microseconds. With `timestamps`, the start and the end are in whole seconds, and of no use.
  void read_times(size_t count) {
    const bool has_deltas = in_.sample_list(root_, "timeDeltas").size() > 0;
    const SampleList values = in_.sample_list(root_, has_deltas ? "timeDeltas" : "timestamps");
    if (count == 0 || values.size() == 0) return;
    if (values.size() < count) in_.fail(fmt::format("it has {} samples, but {} times", count, values.size()));
    const auto for_each_time = [&](auto visit) {
      SampleList rest = values;
      double time = 0;
      for (size_t i = 0; i < count; ++i) visit(i, time = in_.take(rest, "a time") + (has_deltas ? time : 0));
    };
    double first = HUGE_VAL;
    double last = -HUGE_VAL;
    for_each_time([&](size_t /*index*/, double time) {
      first = std::min(first, time);
      last = std::max(last, time);
    });
    const double start = has_deltas ? std::min(first, 0.0) : first;
    const double stated = has_deltas ? in_.number(member(root_, "endTime"), "endTime") -
                                           in_.number(member(root_, "startTime"), "startTime")
                                     : 0;
    const double end =
        stated > last ? stated : last + (count > 1 ? (last - first) / static_cast<double>(count - 1) : 0);
    if (end - start > JsonImport::kMaxNumber) in_.fail("its times are out of range");
    std::vector<Sample>& samples = profile_.samples;
    for_each_time(
        [&](size_t index, double time) { samples[index].time = std::llround((time - start) * 1000); });
    sort_by_time(samples);
    profile_.duration = std::llround((end - start) * 1000);
    profile_.has_times = true;
  }

  JsonImport in_;
  Profile& profile_ = in_.profile;
  const Json& root_;
  V8Tree tree_;
};

}  // namespace

Profile import_v8_profile(const Import& import, const Json& root) {
  const Json& head = member(root, "head");
  const Json& nodes = member(root, "nodes");
  if (member(head, "selfSize").IsNumber()) return V8Reader(import, root, "heapprofile").read_heap();
  if (head.IsObject() || (nodes.IsArray() && !nodes.Empty() && nodes[0].IsObject()))
    return V8Reader(import, root, "cpuprofile").read_cpu();
  refuse_unknown(import.name, "it is JSON without `nodes`, `head`, `traceEvents`, `profiles` or `threads`");
}

}  // namespace jitscope::interop
