// The Firefox Profiler's processed format, version 55. The loader upgrades it to its own.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

#include "analysis/cpu/attribution.h"
#include "base/error.h"
#include "interop/io/json_writer.h"
#include "interop/output/distinct_names.h"
#include "interop/output/exporters.h"
#include "interop/output/thread_events.h"
#include "interop/viewers/firefox_memory.h"

namespace jitscope::interop {
namespace {

using namespace analysis;
using Index = std::optional<uint32_t>;

constexpr int kGeckoVersion = 24;
constexpr int kProcessedVersion = 55;
constexpr std::array<int, 0> kEmpty{};

Index known(uint32_t number) { return number != 0 ? Index(number) : std::nullopt; }

std::vector<uint32_t> indexes(size_t count) {
  std::vector<uint32_t> result(count);
  std::iota(result.begin(), result.end(), 0);
  return result;
}

const char* color_of(std::string_view tier) {
  if (tier == tier::kGc) return "orange";
  if (tier == tier::kCompiler) return "purple";
  if (tier == tier::kNative) return "blue";
  return tier == tier::kUnknown ? "grey" : "yellow";
}

struct Marker {
  std::string name;
  Nanos start = 0;
  std::optional<Nanos> end;
  uint32_t category = 0;
  std::string text;
};

struct ThreadData {
  std::vector<const Sample*> samples;
  std::vector<Marker> markers;
  std::vector<const Allocation*> objects;
};

// Each thread has tables of its own, holding only what it uses.
class ThreadWriter {
 public:
  ThreadWriter(const Profile& profile, const Attribution& attribution, Interner<std::string_view>& categories,
               JsonWriter& json)
      : profile_(profile), attribution_(attribution), categories_(categories), json_(json) {}

  void write(ThreadId id, const ThreadData& data) {
    const Thread& thread = profile_.threads[id];
    const format::Process& process = profile_.processes[thread.process].identity;
    json_.field("name", thread.name);
    json_.field("isMainThread", thread.tid == process.pid);
    json_.field("processType", "default");
    json_.field("processName", fmt::format("{}", fmt::join(process.command, " ")));
    json_.field("pid", std::to_string(process.pid));
    json_.field("tid", thread.tid);
    json_.field("processStartupTime", 0);
    json_.field("processShutdownTime", nullptr);
    json_.field("registerTime", 0);
    json_.field("unregisterTime", nullptr);
    json_.values("pausedRanges", kEmpty);
    json_.object("samples", [&] { write_samples(data.samples); });
    json_.object("markers", [&] { write_markers(data.markers); });
    write_allocation_tables(
        profile_, data.objects, [&](StackId stack) { return stack_index(stack); }, json_);
    json_.object("stackTable", [&] { write_stacks(); });
    json_.object("frameTable", [&] { write_frames(); });
    json_.object("funcTable", [&] { write_functions(); });
    write_empty_table("resourceTable", {"lib", "name", "host", "type"});
    write_empty_table("nativeSymbols", {"libIndex", "address", "name", "functionSize"});
    json_.values("stringArray", indexes(strings_.size()), [&](uint32_t i) { return strings_[i]; });
  }

 private:
  template <class Range, class Value>
  void fill(const char* key, const Range& rows, Value value) {
    json_.values(key, rows, [&](const auto& /*row*/) { return value; });
  }

  void write_empty_table(const char* name, std::initializer_list<const char*> columns) {
    json_.object(name, [&] {
      json_.field("length", 0);
      for (const char* column : columns) json_.values(column, kEmpty);
    });
  }

  // A parent must come before its children.
  uint32_t stack_index(StackId leaf) {
    std::vector<StackId> missing;
    for (StackId id = leaf; id != kEmptyStack && !stack_indexes_.contains(id);
         id = profile_.stacks[id].parent) {
      missing.push_back(id);
    }
    for (; !missing.empty(); missing.pop_back()) {
      stack_indexes_[missing.back()] = static_cast<uint32_t>(stacks_.size());
      stacks_.push_back(missing.back());
    }
    return stack_indexes_[leaf];
  }

  void write_samples(const std::vector<const Sample*>& samples) {
    json_.field("length", samples.size());
    const Measure& measure = profile_.measure;
    json_.field("weightType", measure.is_time()                 ? "tracing-ms"
                              : measure.unit == Measure::kBytes ? "bytes"
                                                                : "samples");
    json_.values("stack", samples, [&](const Sample* sample) { return stack_index(sample->stack); });
    // The viewer needs times that differ.
    json_.values("time", samples, [&](const Sample* const& sample) {
      return profile_.has_times ? milliseconds(sample->time) : static_cast<double>(&sample - samples.data());
    });
    json_.values("weight", samples, [&](const Sample* sample) {
      return measure.is_time() ? milliseconds(sample->weight) : measure.amount(sample->weight);
    });
  }

  void write_markers(const std::vector<Marker>& markers) {
    json_.field("length", markers.size());
    json_.values("name", markers, [&](const Marker& marker) { return strings_.intern(marker.name); });
    json_.values("startTime", markers, [](const Marker& marker) { return milliseconds(marker.start); });
    json_.values("endTime", markers, [](const Marker& marker) {
      return marker.end ? std::optional(milliseconds(*marker.end)) : std::nullopt;
    });
    json_.values("phase", markers, [](const Marker& marker) { return marker.end ? 1 : 0; });
    json_.values("category", markers, [](const Marker& marker) { return marker.category; });
    json_.objects("data", markers, [&](const Marker& marker) {
      json_.field("type", "Text");
      json_.field("name", marker.text);
    });
  }

  void write_stacks() {
    json_.field("length", stacks_.size());
    json_.values("prefix", stacks_, [&](StackId id) {
      const StackId parent = profile_.stacks[id].parent;
      return parent != kEmptyStack ? Index(stack_indexes_[parent]) : std::nullopt;
    });
    json_.values("frame", stacks_, [&](StackId id) {
      return frames_.intern({profile_.stacks[id].frame, categories_.intern(attribution_.tier_of(id))});
    });
  }

  void write_frames() {
    const auto rows = indexes(frames_.size());
    const auto frame = [&](uint32_t row) { return profile_.frames[frames_[row].first]; };
    json_.field("length", rows.size());
    json_.values("func", rows, [&](uint32_t row) { return functions_.intern(frame(row).function); });
    json_.values("category", rows, [&](uint32_t row) { return frames_[row].second; });
    json_.values("line", rows, [&](uint32_t row) { return known(frame(row).line); });
    fill("address", rows, -1);
    for (const char* key : {"inlineDepth", "subcategory", "innerWindowID"}) fill(key, rows, 0);
    for (const char* key : {"nativeSymbol", "column"}) fill(key, rows, nullptr);
  }

  void write_functions() {
    const auto rows = indexes(functions_.size());
    const auto function = [&](uint32_t row) -> const Function& {
      return profile_.functions[functions_[row]];
    };
    json_.field("length", rows.size());
    json_.values("name", rows, [&](uint32_t row) { return strings_.intern(function(row).name); });
    json_.values("isJS", rows, [&](uint32_t row) { return function(row).kind == FunctionKind::managed; });
    json_.values("fileName", rows, [&](uint32_t row) {
      return function(row).file.empty() ? std::nullopt : Index(strings_.intern(function(row).file));
    });
    json_.values("lineNumber", rows, [&](uint32_t row) { return known(function(row).line); });
    json_.values("columnNumber", rows, [&](uint32_t row) { return known(function(row).column); });
    fill("relevantForJS", rows, false);
    fill("resource", rows, -1);
  }

  const Profile& profile_;
  const Attribution& attribution_;
  Interner<std::string_view>& categories_;
  JsonWriter& json_;
  std::vector<StackId> stacks_;
  std::unordered_map<StackId, uint32_t> stack_indexes_;
  Interner<std::pair<FrameId, uint32_t>> frames_;  // With the category.
  Interner<FunctionId> functions_;
  Interner<std::string> strings_;
};

Marker marker_for(const ThreadEvent& event, Interner<std::string_view>& categories) {
  const auto marker = [&](std::string name, std::string_view category, std::string_view text) {
    const auto end = event.duration ? std::optional(event.time + *event.duration) : std::nullopt;
    return Marker{std::move(name), event.time, end, categories.intern(category), std::string(text)};
  };
  const auto both = [&] { return fmt::format("{}: {}", event.subject, event.detail); };
  switch (event.kind) {
    case ThreadEvent::Kind::call: return marker("Call", "call", event.subject);
    case ThreadEvent::Kind::gc: return marker(fmt::format("GC {}", event.subject), tier::kGc, event.detail);
    case ThreadEvent::Kind::compile: return marker("Compile", tier::kCompiler, both());
    case ThreadEvent::Kind::deopt: return marker("Deopt", tier::kCompiler, both());
    default: return marker(std::string(event.subject), "marker", event.detail);
  }
}

std::map<ThreadId, ThreadData> group_by_thread(const Profile& profile,
                                               Interner<std::string_view>& categories) {
  std::map<ThreadId, ThreadData> threads;
  for (auto& [thread, samples] : samples_by_thread(profile)) threads[thread].samples = std::move(samples);
  // The tables have every object; a marker for each would make the file too large to open.
  constexpr size_t kMaxObjectMarkers = 20'000;
  const size_t step = profile.allocations.size() / kMaxObjectMarkers + 1;
  for (size_t i = 0; i < profile.allocations.size(); ++i) {
    const Allocation& object = profile.allocations[i];
    ThreadData& data = threads[object.thread];
    data.objects.push_back(&object);
    if (i % step != 0) continue;
    data.markers.push_back({"Allocation",
                            object.time,
                            {},
                            categories.intern("allocation"),
                            fmt::format("{}, {} bytes", profile.types[object.type].name, object.size)});
  }
  const std::vector<std::string> names = distinct_names(profile);
  for (const ThreadEvent& event : thread_events(profile, names)) {
    // They explain the long calls of a timeline, and would only crowd a profile without one.
    if (event.kind == ThreadEvent::Kind::compile && profile.slices.empty()) continue;
    threads[event.thread].markers.push_back(marker_for(event, categories));
  }
  return threads;
}

// Left to itself, the loader shows only the span of the samples, and hides the markers outside it.
void write_time_range(const std::map<ThreadId, ThreadData>& threads, Nanos recording_end, JsonWriter& json) {
  Nanos start = UINT64_MAX;
  Nanos end = 0;
  const auto cover = [&](Nanos from, Nanos to) {
    start = std::min(start, from);
    end = std::max(end, to);
  };
  for (const auto& [id, data] : threads) {
    for (const Sample* sample : data.samples) cover(sample->time, sample->time);
    // Their deaths are shown too.
    for (const Allocation* object : data.objects) cover(object->time, recording_end);
    // A program may give a marker a time that is years away.
    for (const Marker& marker : data.markers)
      cover(std::min(marker.start, recording_end),
            std::min(marker.end.value_or(marker.start), recording_end));
  }
  json.field("profilingStartTime", milliseconds(start));
  json.field("profilingEndTime", milliseconds(end) + 1);  // The end is not part of the range.
}

void write_meta(const Profile& profile, const Interner<std::string_view>& categories, JsonWriter& json) {
  json.field("version", kGeckoVersion);
  json.field("preprocessedProfileVersion", kProcessedVersion);
  json.field("interval", profile.session.hz > 0 ? 1000.0 / profile.session.hz : 1.0);
  json.field("startTime", milliseconds(profile.session.unix_time));
  json.field("processType", 0);
  json.field("product", fmt::format("{}", fmt::join(profile.session.command, " ")));
  json.field("stackwalk", 1);
  json.field("symbolicated", true);  // Or the loader asks a symbol server.
  json.objects("categories", indexes(categories.size()), [&](uint32_t i) {
    json.field("name", categories[i]);
    json.field("color", color_of(categories[i]));
    json.values("subcategories", std::array{"Other"});
  });
  json.objects("markerSchema", std::array{"Text"}, [&](const char* name) {
    json.field("name", name);
    json.field("tableLabel", "{marker.data.name}");
    json.values("display", std::array{"marker-chart", "marker-table", "timeline-overview"});
    json.objects("fields", std::array{"name"}, [&](const char* key) {
      json.field("key", key);
      json.field("label", "Details");
      json.field("format", "string");
      json.field("searchable", true);
    });
  });
}

}  // namespace

std::string export_firefox(const Profile& profile) {
  const Attribution attribution(profile);
  Interner<std::string_view> categories;
  categories.intern(tier::kUnknown);  // The loader needs a grey one.
  const auto threads = group_by_thread(profile, categories);
  if (threads.empty()) throw Error("the Firefox Profiler cannot open a profile with no samples");

  JsonWriter json;
  json.object([&] {
    json.values("libs", kEmpty);
    json.objects("threads", threads, [&](const auto& entry) {
      ThreadWriter(profile, attribution, categories, json).write(entry.first, entry.second);
    });
    std::vector<ThreadId> order;
    order.reserve(threads.size());
    for (const auto& [id, data] : threads) order.push_back(id);
    write_memory_counters(profile, order, json);
    json.object("meta", [&] {
      write_meta(profile, categories, json);
      if (profile.has_times) write_time_range(threads, profile.duration, json);
    });
  });
  return std::string(json.text());
}

}  // namespace jitscope::interop
