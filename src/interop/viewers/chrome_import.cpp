// Chrome's trace events, as the Performance panel of DevTools saves them. V8's samples are in a Profile event
// and its ProfileChunks, or in older traces in one CpuProfile event.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "interop/v8_profile/v8_tree.h"
#include "interop/viewers/trace_spans.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

// "" unless the event is a pause of the collector.
std::string_view pause_kind_of(const Json& event) {
  const std::string_view name = text_of(member(event, "name"));
  if (text_of(member(event, "cat")) == "gc" && name.starts_with("GC ")) return name.substr(3);  // Our own.
  return name == "MinorGC" ? "minor" : name == "MajorGC" ? "major" : "";
}

// From performance.mark, performance.measure or console.time. Chrome's own marks of a page name their frame.
bool is_user_marker(const Json& event) {
  const std::string_view category = text_of(member(event, "cat"));
  return category == "marker" || category == "blink.console" || category.ends_with("node.console") ||
         (category == "blink.user_timing" && member(event, "args", "frame").IsNull());
}

class TraceReader {
 public:
  explicit TraceReader(const Import& import) : in_(import, "Chrome trace") {}

  Profile read(const Json& events) {
    std::vector<const Json*> others;
    for (const Json& event : events.GetArray()) {
      if (!note_event(event)) others.push_back(&event);
    }
    choose_profiles();
    if (!profiles_.empty()) {
      // An end need not repeat the name of what it ends.
      std::erase_if(others, [](const Json* event) {
        const std::string_view phase = text_of(member(*event, "ph"));
        return phase != "B" && phase != "E" && pause_kind_of(*event).empty() && !is_user_marker(*event);
      });
    }
    std::vector<TraceSpan> spans = spans_of(in_, std::move(others));
    if (!spans.empty()) origin_ = spans[0].start;
    for (const auto& [thread, own] : profiles_) origin_ = std::min(origin_, own->start);
    profile_.has_times = true;
    std::erase_if(spans, [&](const TraceSpan& span) {
      return read_span(span) || span.is_async || !(span.end || span.is_open);
    });
    profiles_.empty() ? read_durations(spans) : read_samples();
    std::ranges::stable_sort(profile_.pauses, {}, &GcPause::time);
    finish_import(in_.import, profile_);
    return std::move(profile_);
  }

 private:
  struct Sampling {
    const Json* first = nullptr;  // The event that names its thread.
    double start = 0;
    std::vector<const Json*> chunks;
  };

  static const Json& data_of(const Json& event) { return member(event, "args", "data"); }

  // Returns false for an event that is neither metadata nor of the sampler.
  bool note_event(const Json& event) {
    const std::string_view name = text_of(member(event, "name"));
    const std::string_view phase = text_of(member(event, "ph"));
    const TraceThread thread = thread_of_event(event);
    const Json& whole = member(data_of(event), "cpuProfile");
    if (phase == "M") {
      if (name == "thread_name") thread_names_[thread] = text_of(member(event, "args", "name"));
      if (name == "process_name") process_names_[thread.first] = text_of(member(event, "args", "name"));
    } else if (name == "CpuProfile" && whole.IsObject()) {
      samplings_[{thread.first, fmt::format("whole {}", samplings_.size())}] = {
          &event, in_.number(member(whole, "startTime"), "startTime"), {&event}};
    } else if (name == "Profile" && phase == "P") {
      Sampling& own = samplings_[{thread.first, id_of_event(event)}];
      own.first = &event;
      own.start = time_of_event(in_, event);
    } else if (name == "ProfileChunk") {
      if (whole.IsObject()) samplings_[{thread.first, id_of_event(event)}].chunks.push_back(&event);
    } else {
      return false;
    }
    return true;
  }

  // Two profilers can sample a thread at once. As in DevTools, the tracer's own wins, and then the earlier.
  void choose_profiles() {
    const auto rank = [](const Sampling* own) {
      return std::pair(text_of(member(data_of(*own->first), "source")) != "Internal", own->start);
    };
    for (auto& [key, own] : samplings_) {
      if (own.chunks.empty()) continue;
      if (own.first == nullptr) {
        note_cut(in_.import, profile_,
                 fmt::format("samples of process {} lack their start, and are left out", key.first));
        continue;
      }
      const auto [entry, is_new] = profiles_.try_emplace(thread_of_event(*own.first), &own);
      if (is_new) continue;
      if (rank(&own) < rank(entry->second)) entry->second = &own;
      profile_.add_warning(
          fmt::format("{}: thread {} has several profiles; as in DevTools, only one is shown",
                      in_.import.name, entry->first.second));
    }
  }

  ThreadId thread_of(const Json& event) {
    const TraceThread thread = thread_of_event(event);
    const std::string_view name = thread_names_[thread];
    return threads_.of(thread.first, thread.second,
                       !name.empty() ? std::string(name) : fmt::format("thread {}", thread.second),
                       process_names_[thread.first]);
  }

  Nanos time_of(double microseconds) {
    const Nanos time = in_.nanoseconds((microseconds - origin_) * 1000);
    profile_.duration = std::max(profile_.duration, time);
    return time;
  }

  // Returns true for a marker, which is no work of its thread.
  bool read_span(const TraceSpan& span) {
    const Json& event = *span.event;
    const Json& arguments = member(event, "args");
    const std::string_view detail = text_of(member(arguments, "detail"));
    const Nanos time = time_of(span.start);
    const auto duration = span.end ? std::optional(time_of(*span.end) - time) : std::nullopt;
    if (const std::string_view kind = pause_kind_of(event); !kind.empty() && duration) {
      profile_.pauses.push_back(
          {time, *duration, thread_of(event), profile_.add_text(kind),
           profile_.add_text(detail.empty() ? text_of(member(arguments, "type")) : detail)});
    }
    if (!is_user_marker(event)) return false;
    profile_.markers.push_back({time, duration, thread_of(event),
                                profile_.add_text(text_of(member(event, "name"))), profile_.add_text(detail),
                                span.is_open});
    return true;
  }

  void read_samples() {
    const std::vector<std::string> names = {"samples", "wall", "active"};
    const std::string& name = names[choose_index(in_.import, names, 2)];
    profile_.measure = {name, std::string(name == "samples" ? Measure::kCount : Measure::kTime)};
    profile_.session.wall = name != "active";
    for (const auto& [thread, own] : profiles_) {
      const size_t first = profile_.samples.size();
      read_chunks(*own);
      const std::span samples = std::span(profile_.samples).subspan(first);
      if (samples.empty()) continue;
      sort_by_time(samples);
      const Nanos last = samples.back().time;
      const Nanos end = last + (last - samples[0].time) / std::max<size_t>(samples.size() - 1, 1);
      profile_.duration = std::max(profile_.duration, end);
      if (profile_.measure.is_time()) weigh_by_time(samples, end);
    }
    if (name == "active")
      std::erase_if(profile_.samples,
                    [](const Sample& sample) { return sample.activity == Activity::waiting; });
  }

  void read_chunks(Sampling& own) {
    sort_events(in_, own.chunks);
    std::vector<const Json*> parts;
    parts.reserve(own.chunks.size());
    for (const Json* chunk : own.chunks) parts.push_back(&member(data_of(*chunk), "cpuProfile"));
    V8Tree tree(in_, parts, true);
    const ThreadId thread = thread_of(*own.first);
    double time = own.start;
    for (size_t part = 0; part < parts.size(); ++part) {
      const Json& data = data_of(*own.chunks[part]);
      SampleList ids = in_.sample_list(*parts[part], "samples");
      SampleList deltas =
          in_.sample_list(member(data, "timeDeltas").IsNull() ? *parts[part] : data, "timeDeltas");
      if (deltas.size() < ids.size())
        in_.fail(fmt::format("a chunk has {} samples, but {} times", ids.size(), deltas.size()));
      const std::span<const Json> lines = in_.list(data, "lines");
      for (size_t i = 0; i < ids.size(); ++i) {
        Sample& sample =
            tree.add_sample(tree.take_node(ids), 1, i < lines.size() ? small_number_of(lines[i]) : 0);
        sample.time = time_of(time += in_.take(deltas, "a time"));
        sample.thread = thread;
      }
    }
  }

  // Without samples, the events of a thread are its calls. One that outlasts its caller is cut short.
  void read_durations(std::span<const TraceSpan> spans) {
    if (spans.empty() && profile_.markers.empty())
      throw Error(in_.import.name +
                  " is a JSON array or a Chrome trace with neither V8's samples nor events that last");
    profile_.measure.name = "traced";
    choose_index(in_.import, {&profile_.measure.name, 1});
    profile_.add_warning(in_.import.name + " has no samples, so its trace events are shown as functions");
    struct Call {
      Nanos start;
      Nanos end;
      const Json* event;
    };
    std::map<ThreadId, std::vector<Call>> threads;
    for (const TraceSpan& span : spans)
      threads[thread_of(*span.event)].push_back(
          {time_of(span.start), span.end ? time_of(*span.end) : profile_.duration, span.event});
    for (auto& [thread, calls] : threads) {
      std::ranges::stable_sort(calls, {}, [](const Call& call) { return std::pair(call.start, ~call.end); });
      std::vector<std::pair<StackId, Nanos>> open;  // With their ends.
      Nanos now = 0;
      const auto advance = [&, id = thread](Nanos to) {
        for (; !open.empty(); open.pop_back()) {
          const Nanos until = std::min(open.back().second, to);
          if (until > now)
            profile_.samples.push_back(Sample{now, until - now, open.back().first, id, Activity::running});
          now = until;
          if (open.back().second > to) break;
        }
        now = to;
      };
      for (const Call& call : calls) {
        advance(call.start);
        const auto [caller, limit] = open.empty() ? std::pair(kEmptyStack, call.end) : open.back();
        const std::string name(text_of(member(*call.event, "name")));
        open.emplace_back(
            push_frame(profile_, caller,
                       {.name = name.empty() ? "(anonymous)" : name, .kind = FunctionKind::managed}),
            std::min(call.end, limit));
      }
      advance(UINT64_MAX);
    }
  }

  JsonImport in_;
  Profile& profile_ = in_.profile;
  ImportedThreads threads_{profile_};
  std::map<TraceThread, std::string_view> thread_names_;
  std::map<uint32_t, std::string_view> process_names_;
  std::map<std::pair<uint32_t, std::string>, Sampling> samplings_;  // By pid and id.
  std::map<TraceThread, Sampling*> profiles_;
  double origin_ = HUGE_VAL;
};

}  // namespace

Profile import_trace(const Import& import, const Json& events) { return TraceReader(import).read(events); }

}  // namespace jitscope::interop
