// Speedscope's own format: a list of profiles, each with samples or with the events that open and close
// frames. Those that measure the same thing are read as threads.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "interop/input/json_import.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

struct SpeedscopeUnit {
  std::string_view name;
  std::string_view ours;
  double factor = 1;
};

constexpr auto kSpeedscopeUnits = std::to_array<SpeedscopeUnit>({{"none", Measure::kCount},
                                                                 {"bytes", Measure::kBytes},
                                                                 {"nanoseconds", Measure::kTime},
                                                                 {"microseconds", Measure::kTime, 1e3},
                                                                 {"milliseconds", Measure::kTime, 1e6},
                                                                 {"seconds", Measure::kTime, 1e9}});

// Our export and Austin's have profiles with one unit that must not be added up. Only their titles say so.
constexpr auto kMeasuresByTitle = std::to_array<std::pair<std::string_view, const char*>>(
    {{"Allocated bytes", "alloc_space"},
     {"Live bytes", "inuse_space"},
     {"Memory allocation profile for ", "alloc_space"},
     {"Memory deallocation profile for ", "freed_space"},
     {"CPU time profile for ", "cpu"},
     {"Wall time profile for ", "wall"}});

class SpeedscopeReader {
 public:
  SpeedscopeReader(const Import& import, const Json& root) : in_(import, "speedscope"), root_(root) {}

  Profile read() {
    const std::span<const Json> parts = in_.list(root_, "profiles");
    if (parts.empty()) in_.fail("it has no profiles");
    choose_measure(parts);
    for (const Json& frame : in_.list(member(root_, "shared"), "frames")) {
      const std::string name(text_of(member(frame, "name")));
      frames_.push_back(profile_.add_frame(
          {{name.empty() ? "(anonymous)" : name, std::string(text_of(member(frame, "file"))),
            small_number_of(member(frame, "line")), small_number_of(member(frame, "col")),
            FunctionKind::managed}}));
    }
    std::vector<const Json*> chosen;
    for (const Json& part : parts) {
      if (is_same(measure_of(part), profile_.measure)) chosen.push_back(&part);
    }
    profile_.has_times = profile_.measure.is_time() &&
                         std::ranges::all_of(chosen, [&](auto* part) { return is_evented(*part); });
    for (const Json* part : chosen) origin_ = std::min(origin_, value_of(*part, member(*part, "startValue")));
    for (const Json* part : chosen) {
      const ThreadId thread = thread_of(text_of(member(*part, "name")), part - parts.data());
      is_evented(*part) ? read_events(*part, thread) : read_samples(*part, thread);
    }
    set_amounts(in_.import, profile_, amounts_);
    finish_import(in_.import, profile_);
    if (in_.import.options.wants_allocations && profile_.measure.unit == Measure::kBytes) add_allocations();
    return std::move(profile_);
  }

 private:
  static bool is_same(const Measure& a, const Measure& b) { return a.name == b.name && a.unit == b.unit; }

  bool is_evented(const Json& part) const {
    const std::string_view type = text_of(member(part, "type"));
    if (type != "evented" && type != "sampled") in_.fail("a profile is neither `sampled` nor `evented`");
    return type == "evented";
  }

  const SpeedscopeUnit& unit_of(const Json& part) const {
    const std::string_view name = text_of(member(part, "unit"));
    const auto* unit =
        std::ranges::find(kSpeedscopeUnits, name.empty() ? "none" : name, &SpeedscopeUnit::name);
    if (unit == kSpeedscopeUnits.end()) in_.fail(fmt::format("a profile has the unknown unit `{}`", name));
    return *unit;
  }

  double value_of(const Json& part, const Json& value) const {
    return in_.number(value, "a weight or a time") * unit_of(part).factor;
  }

  Measure measure_of(const Json& part) const {
    const std::string unit(unit_of(part).ours);
    for (const auto& [title, name] : kMeasuresByTitle) {
      if (text_of(member(part, "name")).starts_with(title)) return {name, unit};
    }
    if (unit == Measure::kTime) return {is_evented(part) ? "traced" : "sampled", unit};
    return {unit == Measure::kBytes ? "space" : "samples", unit};
  }

  void choose_measure(std::span<const Json> parts) {
    const auto has_bytes = [&](const Json& part) { return unit_of(part).ours == Measure::kBytes; };
    size_t shown = std::min<size_t>(small_number_of(member(root_, "activeProfileIndex")), parts.size() - 1);
    if (const auto bytes = std::ranges::find_if(parts, has_bytes);
        in_.import.options.wants_allocations && bytes != parts.end())
      shown = bytes - parts.begin();
    std::vector<Measure> measures;
    std::vector<std::string> names;
    size_t usual = 0;
    for (const Json& part : parts) {
      const Measure measure = measure_of(part);
      const size_t index =
          std::ranges::find_if(measures, [&](const Measure& known) { return is_same(known, measure); }) -
          measures.begin();
      if (&part == &parts[shown]) usual = index;
      if (index < measures.size()) continue;
      measures.push_back(measure);
      names.push_back(measure.name);
    }
    profile_.measure = measures[choose_index(in_.import, names, usual)];
    if (!is_ours()) mention_other_measures(in_.import, profile_, names);
  }

  bool is_ours() const { return text_of(member(root_, "exporter")).starts_with("jitscope "); }

  ThreadId thread_of(std::string_view title, size_t index) {
    static const RE2 kOurTitle(R"((?s)(?:Calls: )?(.*) \(process (\d+), thread (\d+)\))", RE2::Latin1);
    std::string name;
    uint32_t pid = 0;
    uint32_t tid = 0;
    if (RE2::FullMatch(title, kOurTitle, &name, &pid, &tid)) return threads_.of(pid, tid, name);
    return threads_.of(0, index + 1, title.empty() ? "main" : title);
  }

  FrameId frame_at(const Json& index) const { return frames_[in_.index(index, frames_.size(), "frame")]; }

  // Speedscope counts the time without a stack as idle.
  void add(Nanos time, double amount, StackId stack, ThreadId thread) {
    if (stack == kEmptyStack) return;
    profile_.samples.push_back(Sample{time, 0, stack, thread, Activity::running});
    amounts_.push_back(amount);
  }

  void read_samples(const Json& part, ThreadId thread) {
    SampleList stacks = in_.sample_list(part, "samples");
    const std::span<const Json> weights = in_.list(part, "weights");
    if (stacks.size() != weights.size())
      in_.fail(fmt::format("a profile has {} samples, but {} weights", stacks.size(), weights.size()));
    std::vector<double> indexes;
    for (const Json& weight : weights) {
      if (!stacks.take_numbers(indexes)) in_.fail("a sample is not a list of numbers");
      StackId stack = kEmptyStack;
      for (const double index : indexes) stack = profile_.stacks.push(stack, frame_at(Json(index)));
      add(0, value_of(part, weight), stack, thread);
    }
  }

  void read_events(const Json& part, ThreadId thread) {
    const auto time_of = [&](double value) {
      return profile_.has_times ? in_.nanoseconds(value - origin_) : 0;
    };
    StackId stack = kEmptyStack;
    double last = -HUGE_VAL;
    for (const Json& event : in_.list(part, "events")) {
      const double at = value_of(part, member(event, "at"));
      if (at < last) in_.fail("its events are not in the order of their times");
      if (at > last) add(time_of(last), at - last, stack, thread);
      last = at;
      const FrameId frame = frame_at(member(event, "frame"));
      const std::string_view type = text_of(member(event, "type"));
      if (type != "O" && type != "C") in_.fail("an event neither opens nor closes a frame");
      if (type == "C" && (stack == kEmptyStack || profile_.stacks[stack].frame != frame))
        in_.fail(fmt::format("an event closes `{}`, which is not the innermost open frame",
                             profile_.function_of(frame).name));
      stack = type == "O" ? profile_.stacks.push(stack, frame) : profile_.stacks[stack].parent;
    }
    if (stack != kEmptyStack)
      in_.fail(fmt::format("no event closes `{}`", profile_.function_of(profile_.stacks[stack].frame).name));
    profile_.duration = std::max(profile_.duration, time_of(last));
  }

  // In our profiles of objects, the innermost frame is the type.
  void add_allocations() {
    for (Sample sample : profile_.samples) {
      const auto [caller, leaf] = profile_.stacks[sample.stack];
      const bool has_type = is_ours() && profile_.measure.name != "space" && caller != kEmptyStack;
      if (has_type) sample.stack = caller;
      add_allocated(profile_, sample, 0, has_type ? profile_.function_of(leaf).name : "");
    }
  }

  JsonImport in_;
  Profile& profile_ = in_.profile;
  const Json& root_;
  ImportedThreads threads_{profile_};
  std::vector<FrameId> frames_;
  std::vector<double> amounts_;  // By sample.
  double origin_ = HUGE_VAL;
};

}  // namespace

Profile import_speedscope(const Import& import, const Json& root) {
  return SpeedscopeReader(import, root).read();
}

}  // namespace jitscope::interop
