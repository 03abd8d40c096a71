#include "cli/calls/calls.h"
#include "cli/common/report.h"

namespace jitscope::cli {
namespace {

using namespace analysis;
using Callees = CallTreeLine::Callees;

constexpr std::array kTimes = {std::pair{"p50_ns", &CallTimes::p50}, std::pair{"p90_ns", &CallTimes::p90},
                               std::pair{"p99_ns", &CallTimes::p99},
                               std::pair{"longest_ns", &CallTimes::longest}};

void write_links(JsonWriter& json, const char* key, const Profile& profile,
                 const std::vector<CallLink>& links) {
  json.objects(key, links, [&](const CallLink& link) {
    write_function(json, other_end(profile, link));
    json.field("calls", link.calls);
    json.field("total_ns", link.total);
  });
}

void write_tree(JsonWriter& json, const Profile& profile, const std::vector<CallTreeLine>& lines,
                const ReportOptions& report) {
  json.objects("tree", first_rows(lines, report), [&](const CallTreeLine& line) {
    write_function(json, other_end(profile, line.link));
    json.field("depth", line.depth);
    json.field("calls", line.link.calls);
    json.field("total_ns", line.link.total);
    json.field("callees", line.callees == Callees::own      ? "own"
                          : line.callees == Callees::merged ? "merged"
                                                            : "elsewhere");
  });
}

}  // namespace

void print_calls_json(const Profile& profile, const CallSummary& summary, const ReportOptions& report,
                      const CallsOptions& options) {
  const format::CallRepairs repairs = total_repairs(profile);
  const bool uses_system_clock =
      any_process(profile, [](const auto& tracing) { return tracing.clock == format::CallClock::system; });
  const bool is_timed = !has_only_counts(profile);
  const auto if_timed = [&](Nanos time) { return is_timed ? std::optional(time) : std::nullopt; };
  JsonWriter json;
  json.object([&] {
    json.field("calls", summary.calls);
    json.field("counts_only", !is_timed);
    json.field("total_ns", if_timed(summary.time));
    json.field("clock", uses_system_clock ? "system" : "cycle_counter");
    json.field("cost_ns", if_timed(greatest(profile, &format::CallTracing::cost)));
    json.field("unwound", repairs.unwound);
    json.field("unmatched", repairs.unmatched);
    json.field("untimed", repairs.untimed);
    json.objects("rows", first_rows(summary.rows, report), [&](const CallRow& row) {
      write_function(json, profile.functions[row.function]);
      json.field("calls", row.calls);
      json.field("self_ns", if_timed(row.self));
      json.field("total_ns", if_timed(row.total));
      for (const auto& [key, member] : kTimes)
        json.field(key, row.times ? std::optional(*row.times.*member) : std::nullopt);
      write_links(json, "callers", profile, row.callers);
      write_links(json, "callees", profile, row.callees);
    });
    json.objects("untraced", profile.untraced, [&](const Untraced& code) {
      json.field("name", code.name);
      json.field("file", code.file);
      json.field("line", code.line);
      json.field("reason", code.reason);
    });
    if (options.tree) write_tree(json, profile, tree_of(summary), report);
    if (!options.timeline) return;
    json.objects("timeline", first_rows(profile.slices, report), [&](const CallSlice& slice) {
      json.field("name", profile.functions[slice.function].name);
      json.field("start_ns", slice.time);
      json.field("duration_ns", slice.duration);
      json.field("depth", slice.depth);
      json.field("pid", profile.pid_of(slice.thread));
      json.field("tid", profile.threads[slice.thread].tid);
    });
  });
  print_json(json);
}

}  // namespace jitscope::cli
