// What the program did: its samples, events and calls.

#include "analysis/calls/call_summary.h"
#include "analysis/cpu/hot_spots.h"
#include "analysis/model/health.h"
#include "analysis/model/unrecorded_events.h"
#include "cli/common/terminal.h"
#include "cli/page/sections.h"
#include "cli/page/timed_sums.h"

namespace jitscope::cli {

using namespace analysis;

void write_identity(PageWriter& json, const Profile& profile) {
  json.field("title", short_command_text(profile.session.command));
  json.field("imported", profile.imported_from);
  json.field("started", profile.session.unix_time / 1'000'000);
  json.field("duration", profile.has_times ? profile.duration / 1000 + 1 : 0);
  json.field("measure", profile.measure.name);
  json.field("unit", profile.measure.unit);
  json.values("labels", profile.session.labels,
              [](const format::Tag& label) { return label.key + '=' + label.value; });
  json.objects("processes", profile.processes, [&](const Process& process) {
    json.field("pid", process.identity.pid);
    json.field("command", short_command_text(process.identity.command));
    json.field("runtime", process.identity.runtime + ' ' + process.identity.version);
    json.field("ending", describe_ending(process));
  });
  json.object("recorded", [&] {
    for (const EventKind kind : {EventKind::collections, EventKind::compiles, EventKind::deopts})
      json.values(name_of(kind), processes_that_record(profile, kind), [](bool records) { return records; });
  });
  json.objects("threads", profile.threads, [&](const Thread& thread) {
    json.field("process", thread.process);
    json.field("tid", thread.tid);
    json.field("name", thread.name);
  });
}

void write_samples(PageWriter& json, const Profile& profile, PageNames& names) {
  constexpr size_t kMaxRows = 1'500'000;
  if (profile.samples.empty()) return;
  const Measure& measure = profile.measure;
  TimedSums<3, 2> rows(kMaxRows);
  for (const Sample& sample : profile.samples) {
    const double count = measure.quantum > 0 ? static_cast<double>(sample.weight) / measure.quantum : 1;
    rows.add(sample.time,
             {sample.thread, names.stack(sample.stack), names.tier(names.attribution().tier_of(sample))},
             {count, measure.amount(sample.weight)});
  }
  json.object("samples", [&] { rows.write(json, {"thread", "stack", "tier"}, {"count", "weight"}); });

  std::vector<Finding> advice = findings(profile, names.attribution());
  const Nanos total = total_time(profile);
  std::erase_if(advice,
                [&](const Finding& finding) { return !measure.is_time() || finding.time < total / 40; });
  json.objects("findings", advice, [&](const Finding& finding) {
    json.field("advice", finding.advice);
    json.field("share", static_cast<double>(finding.time) / static_cast<double>(total));
    json.objects("places", std::span(finding.lines).first(std::min<size_t>(finding.lines.size(), 3)),
                 [&](const HotSpot& line) {
                   json.field("fn", names.function(line.function));
                   json.field("place", place_text(line.file, line.line));
                 });
  });
}

void write_events(PageWriter& json, const Profile& profile, PageNames& names) {
  const auto write_event = [&](const char* kind, const auto& event, Nanos duration, std::string_view name,
                               std::string_view detail, std::optional<FunctionId> function = {}) {
    json.object([&] {
      json.field("kind", kind);
      json.field("time", event.time / 1000);
      json.field("thread", event.thread);
      json.field("ns", duration);
      json.field("name", name);
      json.field("detail", detail);
      if (function) json.field("fn", names.function(*function));
    });
  };
  const auto& texts = profile.texts;
  json.array("events", [&] {
    for (const GcPause& pause : profile.pauses)
      write_event("gc", pause, pause.duration, texts[pause.kind], texts[pause.reason]);
    for (const Deopt& deopt : profile.deopts) {
      const Frame& frame = profile.frames[deopt.frame];
      if (deopt.kind != format::DeoptKind::tier_up)
        write_event("deopt", deopt, 0, texts[deopt.reason], place_text(texts[frame.file], frame.line),
                    deopt.function);
    }
    for (const UserMarker& marker : profile.markers)
      write_event("marker", marker, marker.duration.value_or(0), texts[marker.name], texts[marker.detail]);
  });

  TimedSums<3, 1> compiles;
  for (const CodeLoad& load : profile.loads) {
    // Code from a perf map has no time.
    if (!load.existing && load.time != 0 && profile.functions[load.function].kind == FunctionKind::managed)
      compiles.add(load.time, {load.thread, names.function(load.function), names.tier(texts[load.tier])},
                   {1});
  }
  json.object("compiles", [&] { compiles.write(json, {"thread", "fn", "tier"}, {"count"}); });
}

void write_calls(PageWriter& json, const Profile& profile, PageNames& names) {
  if (profile.calls.empty()) return;
  TimedSums<3, 3> edges;
  for (const CallCount& count : profile.calls) {
    if (!profile.is_in_focus(count.callee)) continue;
    const bool has_caller = count.caller && profile.is_in_focus(*count.caller);
    edges.add(
        count.time,
        {count.thread, has_caller ? names.function(*count.caller) + 1 : 0, names.function(count.callee)},
        {static_cast<double>(count.calls), static_cast<double>(count.self),
         static_cast<double>(count.total)});
  }
  TimedSums<2, 1> totals;
  for (const CallTotal& total : profile.call_totals) {
    if (profile.is_in_focus(total.function))
      totals.add(total.time, {total.thread, names.function(total.function)},
                 {static_cast<double>(total.total)});
  }
  json.object("calls", [&] {
    json.object("edges", [&] {
      edges.write(json, {"thread", "caller", "callee"}, {"calls", "self", "total"});
    });
    json.object("totals", [&] { totals.write(json, {"thread", "fn"}, {"total"}); });
    json.field("untraced", profile.untraced.size());
    json.field("isTimed", !has_only_counts(profile));
  });
}

}  // namespace jitscope::cli
