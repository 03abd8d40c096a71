// The Firefox Profiler's JSON: the Gecko form that Firefox writes, and the processed form that the profiler
// and samply save. Times are in milliseconds.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/error.h"
#include "interop/viewers/firefox_stacks.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

constexpr uint32_t kNewestProcessedVersion = 70;
constexpr double kMillisecond = 1e6;

class FirefoxReader {
 public:
  FirefoxReader(const Import& import, const Json& root) : in_(import, "Firefox Profiler"), root_(root) {}

  Profile read() {
    const uint32_t version = small_number_of(member(root_, "meta", "preprocessedProfileVersion"));
    if (version > kNewestProcessedVersion) {
      profile_.add_warning(fmt::format("{} has version {} of its format, and jitscope knows those up to {}",
                                       in_.import.name, version, kNewestProcessedVersion));
    }
    find_threads();
    choose_measure();
    profile_.has_times = text_of(member(root_, "meta", "sampleUnits", "time")) != "bytes";
    for (const FirefoxThread& thread : all_) {
      read_samples(thread);
      read_markers(thread);
    }
    set_amounts(in_.import, profile_, amounts_);
    if (member(root_, "meta", "profilingStartTime").IsNull()) drop_markers_outside_samples();
    start_at_zero();
    finish_import(in_.import, profile_);
    return std::move(profile_);
  }

 private:
  // Gecko nests the profiles of other processes: in `processes`, and at first as JSON text among the threads.
  void find_threads() {
    for (std::deque<const Json*> pending = {&root_}; !pending.empty(); pending.pop_front()) {
      const Json& root = *pending.front();
      for (const Json& process : in_.list(root, "processes")) pending.push_back(&process);
      for (const Json& thread : in_.list(root, "threads")) {
        if (thread.IsString()) {
          pending.push_back(
              &nested_.emplace_back(in_.import.name + ", in a process", text_of(thread)).root());
        } else if (member(thread, "samples").IsObject()) {
          all_.push_back({root, thread});
        } else {
          in_.fail("a thread has no table of samples, or has one from before 2015");
        }
      }
    }
  }

  static std::string measure_of(const FirefoxThread& thread) {
    const std::string_view type = text_of(member(thread.json, "samples", "weightType"));
    return type == "tracing-ms" ? "traced" : type == "bytes" ? "space" : "samples";
  }

  void choose_measure() {
    std::vector<std::string> names;
    const auto add = [&](const std::string& name) {
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    };
    for (const FirefoxThread& thread : all_) add(measure_of(thread));
    if (names.empty()) in_.fail("it has no threads");
    const std::vector<std::string> of_threads = names;
    if (std::ranges::count(names, "samples") > 0 && interval_of(root_) > 0) add("wall");
    for (const FirefoxThread& thread : all_) {
      if (member(thread.json, "jsAllocations").IsObject()) add("alloc_space");
    }
    const ReadOptions& options = in_.import.options;
    const auto usual = std::ranges::find(names, options.wants_allocations ? "alloc_space"
                                                : options.prefers_time && names[0] == "samples" ? "wall"
                                                                                                : "");
    const std::string& name =
        names[choose_index(in_.import, names, usual != names.end() ? usual - names.begin() : 0)];
    profile_.measure = {name, std::string(name == "samples"         ? Measure::kCount
                                          : name.ends_with("space") ? Measure::kBytes
                                                                    : Measure::kTime)};
    profile_.session.wall = name == "samples" || name == "wall";
    if (of_threads.size() > 1) mention_other_measures(in_.import, profile_, of_threads);
  }

  double interval_of(const Json& root) const {
    return in_.number(member(root, "meta", "interval"), "interval");
  }

  // Each process of the Gecko form counts from its own start.
  Nanos time_of(const FirefoxThread& thread, double time) const {
    const auto start_of = [&](const Json& root) {
      return in_.number(member(root, "meta", "startTime"), "startTime");
    };
    return profile_.has_times
               ? in_.nanoseconds((time + (start_of(thread.root) - start_of(root_))) * kMillisecond)
               : 0;
  }

  ThreadId thread_of(const FirefoxThread& thread) {
    const uint32_t tid = small_number_of(member(thread.json, "tid"));
    return threads_.of(small_number_of(member(thread.json, "pid")),
                       tid != 0 ? tid : &thread - all_.data() + 1, text_of(member(thread.json, "name")),
                       text_of(member(thread.json, "processName")));
  }

  void read_samples(const FirefoxThread& thread) {
    const std::string& measure = profile_.measure.name;
    const bool is_of_objects = measure == "alloc_space";
    if (!is_of_objects && measure_of(thread) != (measure == "wall" ? "samples" : measure)) return;
    const Json& table = member(thread.json, is_of_objects ? "jsAllocations" : "samples");
    const FirefoxColumn leaves(in_, table, "stack");
    const FirefoxColumn times(in_, table, "time");
    const FirefoxColumn weights(in_, table, "weight");
    const FirefoxColumn types(in_, table, "className");
    SampleList deltas = in_.sample_list(table, "timeDeltas");
    if (weights.size() > 0 && weights.size() < leaves.size())
      in_.fail(fmt::format("a thread has {} samples, but {} weights", leaves.size(), weights.size()));
    if (leaves.size() == 0) return;

    const double factor = measure == "wall"     ? interval_of(root_) * kMillisecond
                          : measure == "traced" ? kMillisecond
                                                : 1;
    const std::span<const FirefoxStacks::Stack> stacks = stacks_.of(thread);
    const ThreadId id = thread_of(thread);
    double time = 0;
    for (size_t row = 0; row < leaves.size(); ++row) {
      time = deltas.size() > 0 ? time + in_.take(deltas, "a time") : in_.number(times[row], "a time");
      if (leaves[row].IsNull()) continue;
      const auto [stack, activity] = stacks[in_.index(leaves[row], stacks.size(), "stack")];
      const double amount = weights[row].IsNull() ? factor : in_.number(weights[row], "a weight") * factor;
      Sample& sample = profile_.samples.emplace_back(Sample{time_of(thread, time), 0, stack, id, activity});
      amounts_.push_back(amount);
      if (!in_.import.options.wants_allocations || profile_.measure.unit != Measure::kBytes || amount <= 0)
        continue;
      sample.weight = std::llround(amount);
      add_allocated(profile_, sample, 0, text_of(types[row]));
    }
  }

  // Firefox's collections and User Timing, and those of our own export.
  void read_markers(const FirefoxThread& thread) {
    const auto column = [&](const char* name) {
      return FirefoxColumn(in_, member(thread.json, "markers"), name);
    };
    const FirefoxColumn names = column("name");
    const FirefoxColumn payloads = column("data");
    const FirefoxColumn categories = column("category");
    const FirefoxColumn phases = column("phase");
    const FirefoxColumn starts = column("startTime");
    const FirefoxColumn ends = column("endTime");
    const std::span<const Json> strings = thread.strings(in_);
    for (size_t row = 0; row < names.size(); ++row) {
      const Json& data = payloads[row];
      const std::string_view type = text_of(member(data, "type"));
      const std::string_view category = type == "Text" ? thread.category(in_, categories[row]) : "";
      const bool is_pause = type == "GCMinor" || type == "GCSlice" || category == "gc";
      // Earlier versions have no phases, and keep the times in the payload.
      const bool is_old = phases[row].IsNull();
      if ((!is_pause && type != "UserTiming" && category != "marker") || small_number_of(phases[row]) > 1)
        continue;
      const double start = in_.number(is_old ? member(data, "startTime") : starts[row], "a time");
      const double end = in_.number(is_old ? member(data, "endTime") : ends[row], "a time");
      const bool lasts = is_old ? end > start : small_number_of(phases[row]) == 1;
      const Nanos time = time_of(thread, start);
      const Nanos duration = lasts ? in_.nanoseconds((end - start) * kMillisecond) : 0;
      std::string_view name = text_of(strings[in_.index(names[row], strings.size(), "string")]);
      std::string_view detail = text_of(member(data, "name"));
      if (type == "UserTiming") name = std::exchange(detail, "");
      if (!is_pause) {
        profile_.markers.push_back({time, lasts ? std::optional(duration) : std::nullopt, thread_of(thread),
                                    profile_.add_text(name), profile_.add_text(detail)});
        continue;
      }
      if (type != "Text") detail = text_of(member(data, type == "GCMinor" ? "nursery" : "timings", "reason"));
      name = type == "GCMinor" ? "minor" : type == "GCSlice" ? "major" : name.substr(name.find(' ') + 1);
      profile_.pauses.push_back(
          {time, duration, thread_of(thread), profile_.add_text(name), profile_.add_text(detail)});
    }
  }

  // As the Firefox Profiler does. Those of Firefox's older DevTools have another clock than the samples.
  void drop_markers_outside_samples() {
    if (profile_.samples.empty()) return;
    const auto range = std::ranges::minmax(profile_.samples, {}, &Sample::time);
    const Nanos end = range.max.time + in_.nanoseconds(interval_of(root_) * kMillisecond);
    const auto is_outside = [&](Nanos time, Nanos duration) {
      return time + duration < range.min.time || time > end;
    };
    std::erase_if(profile_.pauses,
                  [&](const GcPause& pause) { return is_outside(pause.time, pause.duration); });
    std::erase_if(profile_.markers, [&](const UserMarker& marker) {
      return is_outside(marker.time, marker.duration.value_or(0));
    });
  }

  // The times count from the start of the process, or of the machine.
  void start_at_zero() {
    const auto for_each_time = [&](auto visit) {
      for (Sample& sample : profile_.samples) visit(sample.time, 0);
      for (Allocation& object : profile_.allocations) visit(object.time, 0);
      for (GcPause& pause : profile_.pauses) visit(pause.time, pause.duration);
      for (UserMarker& marker : profile_.markers) visit(marker.time, marker.duration.value_or(0));
    };
    Nanos first = UINT64_MAX;
    for_each_time([&](Nanos time, Nanos /*duration*/) { first = std::min(first, time); });
    for_each_time([&](Nanos& time, Nanos duration) {
      time -= first;
      profile_.duration = std::max(profile_.duration, time + duration);
    });
    for (AllocationPeriod& period : profile_.allocation_periods) period.to = profile_.duration;
    std::ranges::stable_sort(profile_.pauses, {}, &GcPause::time);
  }

  JsonImport in_;
  Profile& profile_ = in_.profile;
  const Json& root_;
  ImportedThreads threads_{profile_};
  FirefoxStacks stacks_{in_};
  std::deque<JsonDocument> nested_;
  std::vector<FirefoxThread> all_;
  std::vector<double> amounts_;  // By sample.
};

}  // namespace

Profile import_firefox(const Import& import, const Json& root) { return FirefoxReader(import, root).read(); }

}  // namespace jitscope::interop
