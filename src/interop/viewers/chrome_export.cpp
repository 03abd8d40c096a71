// Chrome's trace events, for Perfetto and the Performance panel of DevTools.

#include <algorithm>
#include <array>
#include <tuple>

#include "analysis/objects/live_heap.h"
#include "interop/output/distinct_names.h"
#include "interop/output/exporters.h"
#include "interop/output/thread_events.h"
#include "interop/v8_profile/v8_samples.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

double microseconds(Nanos time) { return static_cast<double>(time) / 1e3; }

// On each thread by time, and enclosing events first.
std::vector<ThreadEvent> events_of(const Profile& profile, std::span<const std::string> names) {
  std::vector<ThreadEvent> events = thread_events(profile, names);
  std::stable_sort(events.begin(), events.end(), [](const ThreadEvent& a, const ThreadEvent& b) {
    return std::tie(a.thread, a.time, b.duration) < std::tie(b.thread, b.time, a.duration);
  });
  return events;
}

// Removes and returns the spans of the program's that do not nest with the other events of their thread, as
// those of concurrent requests do not. Viewers give such a span a track of its own.
std::vector<ThreadEvent> take_overlapping_spans(std::vector<ThreadEvent>& events) {
  const auto end_of = [&](size_t index) { return events[index].time + *events[index].duration; };
  const auto is_marker = [&](size_t index) { return events[index].kind == ThreadEvent::Kind::marker; };
  std::vector<bool> overlaps(events.size());
  std::vector<size_t> open;
  for (size_t i = 0; i < events.size(); ++i) {
    if (!events[i].duration) continue;
    while (!open.empty() &&
           (events[open.back()].thread != events[i].thread || end_of(open.back()) <= events[i].time))
      open.pop_back();
    for (; !is_marker(i) && !open.empty() && is_marker(open.back()) && end_of(i) > end_of(open.back());
         open.pop_back())
      overlaps[open.back()] = true;
    overlaps[i] = is_marker(i) && !open.empty() && end_of(i) > end_of(open.back());
    if (!overlaps[i]) open.push_back(i);
  }
  std::vector<ThreadEvent> taken;
  size_t kept = 0;
  for (size_t i = 0; i < events.size(); ++i)
    (overlaps[i] ? taken.emplace_back() : events[kept++]) = events[i];
  events.resize(kept);
  return taken;
}

void write_async_span(const Profile& profile, const ThreadEvent& span, size_t id, JsonWriter& json) {
  for (const bool is_end : {false, true}) {
    json.object([&] {
      json.field("name", span.subject);
      json.field("cat", "marker");
      json.field("ph", is_end ? "e" : "b");
      json.field("id", std::to_string(id));
      json.field("ts", microseconds(span.time + (is_end ? *span.duration : 0)));
      json.field("pid", profile.pid_of(span.thread));
      json.field("tid", profile.threads[span.thread].tid);
      json.object("args", [&] {
        if (!span.detail.empty()) json.field("detail", span.detail);
      });
    });
  }
}

// Viewers drop a slice that outlasts the one it starts in.
size_t cut_overlaps(std::vector<ThreadEvent>& events) {
  size_t cut = 0;
  std::vector<const ThreadEvent*> open;
  const auto end_of = [](const ThreadEvent* event) { return event->time + *event->duration; };
  for (ThreadEvent& event : events) {
    if (!event.duration) continue;
    while (!open.empty() && (open.back()->thread != event.thread || end_of(open.back()) <= event.time))
      open.pop_back();
    if (!open.empty() && end_of(&event) > end_of(open.back())) {
      event.duration = end_of(open.back()) - event.time;
      ++cut;
    }
    open.push_back(&event);
  }
  return cut;
}

void write_event(const Profile& profile, const ThreadEvent& event, JsonWriter& json) {
  // The category, and what comes before the subject.
  constexpr std::array<std::pair<const char*, const char*>, 5> kKinds = {
      {{"call", ""}, {"gc", "GC "}, {"compile", "Compiled "}, {"deopt", "Deoptimized "}, {"marker", ""}}};
  const auto [category, lead] = kKinds[static_cast<size_t>(event.kind)];
  json.field("name", std::string(lead).append(event.subject));
  json.field("cat", category);
  json.field("ph", event.duration ? "X" : "I");
  json.field("ts", microseconds(event.time));
  event.duration ? json.field("dur", microseconds(*event.duration)) : json.field("s", "t");
  json.field("pid", profile.pid_of(event.thread));
  json.field("tid", profile.threads[event.thread].tid);
  json.object("args", [&] {
    if (!event.detail.empty()) json.field("detail", event.detail);
    if (event.function == nullptr || event.function->file.empty()) return;
    json.field("file", event.function->file);
    json.field("line", event.function->line);
  });
}

void write_name(const char* kind, uint32_t pid, uint32_t tid, std::string_view name, JsonWriter& json) {
  json.field("name", kind);
  json.field("cat", "__metadata");
  json.field("ph", "M");
  json.field("ts", 0);
  json.field("pid", pid);
  json.field("tid", tid);
  json.object("args", [&] { json.field("name", name); });
}

// DevTools would weave samples into the calls of a timeline, so beside one they get a track of their own. So
// do those of a thread whose pid and tid are `taken`, as after an exec, since DevTools shows one profile for
// each.
void write_samples(const Profile& profile, ThreadId thread, const std::vector<const Sample*>& own,
                   std::set<std::pair<uint32_t, uint32_t>>& taken, JsonWriter& json) {
  constexpr uint32_t kAboveAnyTid = 1U << 23;
  const uint32_t pid = profile.pid_of(thread);
  uint32_t tid = profile.threads[thread].tid + (profile.slices.empty() ? 0 : kAboveAnyTid);
  while (!taken.emplace(pid, tid).second) tid = std::max(tid + 1, 2 * kAboveAnyTid + thread);
  if (tid != profile.threads[thread].tid)
    json.object(
        [&] { write_name("thread_name", pid, tid, profile.threads[thread].name + " (samples)", json); });
  V8Samples samples(profile);
  for (const Sample* sample : own) samples.place(*sample);
  samples.end_with_idle();
  for (const bool is_chunk : {false, true}) {
    json.object([&] {
      json.field("name", is_chunk ? "ProfileChunk" : "Profile");
      json.field("cat", "disabled-by-default-v8.cpu_profiler");
      json.field("ph", "P");
      json.field("id", std::to_string(thread + 1));
      json.field("ts", is_chunk ? samples.end() : 1);
      json.field("pid", pid);
      json.field("tid", tid);
      // DevTools takes a start of 0 for a missing one.
      json.object("args", [&] {
        json.object("data", [&] { is_chunk ? samples.write_chunk(json) : json.field("startTime", 1); });
      });
    });
  }
}

void write_live_heap(const Profile& profile, JsonWriter& json) {
  for (const LivePoint& point : live_heap(profile)) {
    json.object([&] {
      json.field("name", "Live heap");
      json.field("cat", "gc");
      json.field("ph", "C");
      json.field("ts", microseconds(point.time));
      json.field("pid", profile.processes[profile.heaps[0].process].identity.pid);
      json.field("tid", 0);
      json.object("args", [&] { json.field("bytes", std::llround(point.bytes)); });
    });
  }
}

}  // namespace

Export export_chrome(const Profile& profile) {
  const std::vector<std::string> names = distinct_names(profile);
  std::vector<ThreadEvent> events = events_of(profile, names);
  const std::vector<ThreadEvent> overlapping = take_overlapping_spans(events);
  const size_t cut = cut_overlaps(events);
  JsonWriter json;
  json.object([&] {
    json.field("displayTimeUnit", "ns");
    json.array("traceEvents", [&] {
      for (const Process& process : profile.processes)
        json.object(
            [&] { write_name("process_name", process.identity.pid, 0, process.identity.runtime, json); });
      for (ThreadId id = 0; id < profile.threads.size(); ++id) {
        const Thread& thread = profile.threads[id];
        json.object([&] { write_name("thread_name", profile.pid_of(id), thread.tid, thread.name, json); });
      }
      for (const ThreadEvent& event : events) json.object([&] { write_event(profile, event, json); });
      for (size_t i = 0; i < overlapping.size(); ++i) write_async_span(profile, overlapping[i], i + 1, json);
      std::set<std::pair<uint32_t, uint32_t>> taken;
      for (const auto& [thread, samples] : samples_by_thread(profile))
        write_samples(profile, thread, samples, taken, json);
      write_live_heap(profile, json);
    });
  });
  return {std::string(json.text()),
          cut > 0 ? "slices that outlast the one they start in are cut short: " + std::to_string(cut)
                  : V8Samples::warning_for(profile.measure)};
}

}  // namespace jitscope::interop
