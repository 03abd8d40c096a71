#include "interop/viewers/trace_spans.h"

#include <fmt/format.h>

#include <algorithm>

namespace jitscope::interop {

double time_of_event(const JsonImport& in, const Json& event) { return in.number(member(event, "ts"), "ts"); }

void sort_events(const JsonImport& in, std::vector<const Json*>& events) {
  std::ranges::stable_sort(events, {}, [&](const Json* event) { return time_of_event(in, *event); });
}

TraceThread thread_of_event(const Json& event) {
  // Some programs name their tracks here.
  const auto number_of = [](const Json& id) {
    const uint32_t number = small_number_of(id);
    return number == 0 && id.IsString() ? static_cast<uint32_t>(std::hash<std::string_view>()(text_of(id)))
                                        : number;
  };
  return {number_of(member(event, "pid")), number_of(member(event, "tid"))};
}

std::string id_of_event(const Json& event) {
  const Json& id = member(event, "id");
  return id.IsNumber() ? fmt::to_string(id.GetDouble())
                       : fmt::format("{}{}{}", text_of(id), text_of(member(event, "id2", "local")),
                                     text_of(member(event, "id2", "global")));
}

std::vector<TraceSpan> spans_of(const JsonImport& in, std::vector<const Json*> events) {
  sort_events(in, events);
  std::vector<TraceSpan> spans;
  std::map<std::pair<TraceThread, std::string>, std::vector<size_t>> open;
  for (const Json* event : events) {
    const std::string_view phase = text_of(member(*event, "ph"));
    const double time = time_of_event(in, *event);
    const bool is_async = phase == "b" || phase == "e";
    const auto open_ones = [&]() -> std::vector<size_t>& {
      const TraceThread thread = thread_of_event(*event);
      if (!is_async) return open[{thread, ""}];
      return open[{{thread.first, 0},
                   fmt::format("{} {}", id_of_event(*event), text_of(member(*event, "name")))}];
    };
    if (phase == "X") {
      spans.push_back({event, time, time + std::max(in.number(member(*event, "dur"), "dur"), 0.0)});
    } else if (phase == "I" || phase == "i" || phase == "R" || phase == "n") {
      spans.push_back({event, time});
    } else if (phase == "B" || phase == "b") {
      open_ones().push_back(spans.size());
      spans.push_back({event, time, std::nullopt, true, is_async});
    } else if ((phase == "E" || phase == "e") && !open_ones().empty()) {
      TraceSpan& span = spans[open_ones().back()];
      open_ones().pop_back();
      span.end = time;
      span.is_open = false;
    }
  }
  return spans;
}

}  // namespace jitscope::interop
