// Speedscope's own format: a profile for the samples of each thread, one for each timeline of calls, and two
// for allocations.

#include <fmt/format.h>

#include "analysis/cpu/hot_spots.h"
#include "analysis/model/measures.h"
#include "base/error.h"
#include "interop/io/json_writer.h"
#include "interop/output/distinct_names.h"
#include "interop/output/exporters.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

struct Weighted {
  StackId stack;
  double weight;
  const ObjectType* type = nullptr;  // It is shown as the innermost frame.
};

const char* unit_name(std::string_view unit) {
  return unit == Measure::kTime ? "nanoseconds" : unit == Measure::kBytes ? "bytes" : "none";
}

class SpeedscopeWriter {
 public:
  explicit SpeedscopeWriter(const Profile& profile) : profile_(profile) {}

  std::string write() {
    json_.object([&] {
      json_.field("$schema", "https://www.speedscope.app/file-format-schema.json");
      json_.field("exporter", "jitscope " JITSCOPE_VERSION);
      json_.field("name", fmt::format("{}", fmt::join(profile_.session.command, " ")));
      json_.field("activeProfileIndex", 0);
      json_.array("profiles", [&] {
        write_samples();
        write_timelines();
        write_objects();
      });
      json_.object("shared", [&] { json_.array("frames", [&] { write_frames(); }); });
    });
    if (frames_.size() == 0) throw Error("speedscope cannot open a profile with no samples");
    return std::string(json_.text());
  }

 private:
  std::string title_of(ThreadId thread) const {
    return fmt::format("{} (process {}, thread {})", profile_.threads[thread].name, profile_.pid_of(thread),
                       profile_.threads[thread].tid);
  }

  uint32_t frame_of(FunctionId function) { return frames_.intern({function, {}}); }

  void write_sampled(const std::string& name, std::string_view unit, const std::vector<Weighted>& samples) {
    double total = 0;
    for (const Weighted& sample : samples) total += sample.weight;
    json_.object([&] {
      json_.field("type", "sampled");
      json_.field("name", name);
      json_.field("unit", unit_name(unit));
      json_.field("startValue", 0);
      json_.field("endValue", total);
      json_.array("samples", [&] {
        for (const Weighted& sample : samples) json_.array([&] { write_stack(sample); });
      });
      json_.values("weights", samples, [](const Weighted& sample) { return sample.weight; });
    });
  }

  void write_stack(const Weighted& sample) {
    for (const FrameId frame : profile_.stacks.frames_of(sample.stack))
      json_.value(frame_of(profile_.frames[frame].function));
    if (sample.type != nullptr) json_.value(frames_.intern({0, sample.type->name}));
  }

  // The busiest thread is first.
  void write_samples() {
    const auto threads = samples_by_thread(profile_);
    for (const auto& [thread, total] :
         time_by(profile_, [](const Sample& sample) { return ThreadId{sample.thread}; })) {
      std::vector<Weighted> samples;
      for (const Sample* sample : threads.at(thread)) {
        if (samples.empty() || samples.back().stack != sample->stack) samples.push_back({sample->stack, 0});
        samples.back().weight += profile_.measure.amount(sample->weight);
      }
      write_sampled(title_of(thread), profile_.measure.unit, samples);
    }
  }

  void write_events(const std::vector<const CallSlice*>& slices) {
    const auto write_event = [&](const char* type, const CallSlice& slice, Nanos time) {
      json_.object([&] {
        json_.field("type", type);
        json_.field("frame", frame_of(slice.function));
        json_.field("at", time);
      });
    };
    std::vector<const CallSlice*> open;
    const auto close_from = [&](uint32_t depth, Nanos time) {
      for (;
           !open.empty() && (open.back()->depth >= depth || open.back()->time + open.back()->duration < time);
           open.pop_back())
        write_event("C", *open.back(), open.back()->time + open.back()->duration);
    };
    for (const CallSlice* slice : slices) {
      close_from(slice->depth, slice->time + slice->duration);
      write_event("O", *slice, slice->time);
      open.push_back(slice);
    }
    close_from(0, 0);
  }

  void write_timelines() {
    std::map<ThreadId, std::vector<const CallSlice*>> threads;
    for (const CallSlice& slice : profile_.slices) threads[slice.thread].push_back(&slice);
    for (const auto& entry : threads) {
      Nanos end = 0;
      for (const CallSlice* slice : entry.second) end = std::max(end, slice->time + slice->duration);
      json_.object([&] {
        json_.field("type", "evented");
        json_.field("name", "Calls: " + title_of(entry.first));
        json_.field("unit", "nanoseconds");
        json_.field("startValue", entry.second.front()->time);
        json_.field("endValue", end);
        json_.array("events", [&] { write_events(entry.second); });
      });
    }
  }

  void write_objects() {
    for (const ObjectMeasure& measure : kObjectMeasures) {
      if (measure.unit != Measure::kBytes || !profile_.measure.is_time()) continue;
      std::map<std::pair<StackId, uint32_t>, double> sums;
      for_each_object(profile_, [&](const Allocation& object) {
        sums[{object.stack, object.type}] += measure.of(object);
      });
      std::vector<Weighted> samples;
      for (const auto& [key, bytes] : sums) {
        if (bytes > 0) samples.push_back({key.first, bytes, &profile_.types[key.second]});
      }
      if (!samples.empty())
        write_sampled(measure.is_of_living ? "Live bytes" : "Allocated bytes", measure.unit, samples);
    }
  }

  void write_frames() {
    const std::vector<std::string> names = distinct_names(profile_);
    for (uint32_t id = 0; id < frames_.size(); ++id) {
      const auto [number, type] = frames_[id];
      const Function function = type.empty() ? profile_.functions[number] : Function{std::string(type)};
      json_.object([&] {
        json_.field("name", type.empty() ? names[number] : function.name);
        if (!function.file.empty()) json_.field("file", function.file);
        if (function.line != 0) json_.field("line", function.line);
        if (function.column != 0) json_.field("col", function.column);
      });
    }
  }

  const Profile& profile_;
  JsonWriter json_;
  Interner<std::pair<FunctionId, std::string_view>> frames_;  // A function, or else the name of a type.
};

}  // namespace

std::string export_speedscope(const Profile& profile) { return SpeedscopeWriter(profile).write(); }

}  // namespace jitscope::interop
