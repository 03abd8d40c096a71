// What the program did: its samples, events and calls.

#include "analysis/calls/call_summary.h"
#include "analysis/cpu/advice.h"
#include "analysis/model/health.h"
#include "analysis/model/unrecorded_events.h"
#include "cli/calls/calls.h"
#include "cli/common/terminal.h"
#include "cli/page/sections.h"
#include "cli/page/timed_sums.h"

namespace jitscope::cli {

using namespace analysis;

void write_identity(PageWriter& json, const Profile& profile, const std::vector<bool>& selected) {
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
  ThreadId next = 0;
  json.objects("threads", profile.threads, [&](const Thread& thread) {
    json.field("isKept", static_cast<bool>(selected[next++]));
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
}

void write_advice(PageWriter& json, const Profile& profile) {
  json.object("advice", [&] {
    json.values("rules", profile.rules, [](const format::SymbolRule& rule) { return rule.advice; });
    json.field("leastShare", advice::kLeastFindingShare);
    json.field("lines", advice::kLinesOfFinding);
    json.field("deoptLoop", advice::kDeoptLoop);
    json.field("stall", advice::kNoticeableStall);
    json.objects("tiers", advice::kOnTiers, [&](const advice::OnTier& each) {
      json.field("tier", each.tier);
      json.field("leastShare", each.least_share);
      json.field("text", each.text);
    });
  });
}

void write_events(PageWriter& json, const Profile& profile, PageNames& names) {
  const auto write_event = [&](
                               const char* kind, const auto& event, Nanos duration, std::string_view name,
                               std::string_view detail, const std::function<void()>& write_more = [] {}) {
    json.object([&] {
      json.field("kind", kind);
      json.field("time", event.time / 1000);
      json.field("thread", event.thread);
      json.field("ns", duration);
      json.field("name", name);
      json.field("detail", detail);
      write_more();
    });
  };
  const auto& texts = profile.texts;
  json.array("events", [&] {
    for (const GcPause& pause : profile.pauses)
      write_event("gc", pause, pause.duration, texts[pause.kind], texts[pause.reason]);
    std::map<FunctionId, uint64_t> counts;
    for (const Deopt& deopt : profile.deopts) ++counts[deopt.function];
    for (const Deopt& deopt : profile.deopts) {
      if (deopt.kind == format::DeoptKind::tier_up) continue;
      const Frame& frame = profile.frames[deopt.frame];
      // The advice on a loop links to its line.
      if (counts[deopt.function] >= advice::kDeoptLoop) names.show_source(deopt.frame);
      write_event("deopt", deopt, 0, texts[deopt.reason], place_text(texts[frame.file], frame.line), [&] {
        json.field("fn", names.function(deopt.function));
        json.field("lineFn", names.function(frame.function));
        json.field("line", names.line(deopt.frame));
      });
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

void write_calls(PageWriter& json, const Profile& profile, const Selection& selection, PageNames& names) {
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
    json.array("warnings", [&] {
      if (selection.has_range()) json.value(kCallsInRangeWarning);
      for (const auto notes_of : {repair_notes, untraced_notes}) {
        for (const std::string& note : notes_of(profile)) json.value(note);
      }
    });
    json.field("isTimed", !has_only_counts(profile));
  });
}

}  // namespace jitscope::cli
