#include "analysis/events/stalls.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

constexpr size_t kStallRows = 15;
constexpr size_t kLoopRows = 8;
constexpr size_t kStallNameWidth = 32;

void write_stall(JsonWriter& json, const Profile& profile, const Stall& stall) {
  json.field("start_ns", stall.time);
  json.field("duration_ns", stall.duration);
  json.field("pid", profile.pid_of(stall.thread));
  json.field("tid", profile.threads[stall.thread].tid);
  json.field("thread", profile.threads[stall.thread].name);
  write_function(json, profile.functions[stall.stack.front()]);
  json.field("function_ns", stall.function_time);
  json.field("gc_ns", stall.gc);
  json.field("blocking_ns", stall.blocking);
  json.field("blocking_call", stall.blocking_call
                                  ? std::optional(profile.functions[*stall.blocking_call].name)
                                  : std::nullopt);
  json.field("off_cpu_ns", stall.off_cpu);
  json.objects("stack", stall.stack, [&](FunctionId id) { write_function(json, profile.functions[id]); });
}

void print_stalls_json(const Profile& profile, const EventLoops& found, const ReportOptions& report) {
  JsonWriter json;
  const auto write = [&](const Stall& stall) { write_stall(json, profile, stall); };
  json.object([&] {
    json.field("clock", profile.session.wall ? "wall" : "cpu");
    json.objects("loops", found.loops, [&](const EventLoop& loop) {
      json.field("pid", profile.pid_of(loop.thread));
      json.field("tid", profile.threads[loop.thread].tid);
      json.field("thread", profile.threads[loop.thread].name);
      json.field("start_ns", loop.from);
      json.field("duration_ns", loop.to - loop.from);
      json.field("busy_ns", loop.busy.within(loop.from, loop.to));
      json.field("utilization", loop.utilization(loop.from, loop.to));
    });
    json.objects("rows", first_rows(found.stalls, report), write);
    json.objects("unresolved", first_rows(found.unresolved, report), write);
  });
  print_json(json);
}

std::string loop_name(const Profile& profile, ThreadId thread) {
  const std::string& name = profile.threads[thread].name;
  return profile.processes.size() > 1 ? fmt::format("{} {}", profile.pid_of(thread), name) : name;
}

void print_loops(const Profile& profile, std::vector<const EventLoop*> loops) {
  const auto busy = [](const EventLoop* loop) { return loop->busy.within(loop->from, loop->to); };
  std::stable_sort(loops.begin(), loops.end(),
                   [&](const auto* a, const auto* b) { return busy(a) > busy(b); });
  Table table({">busy", ">of", "event loop"});
  for (const EventLoop* loop : std::span(loops).first(std::min(loops.size(), kLoopRows)))
    table.add({percent_text(busy(loop), loop->to - loop->from), duration_text(loop->to - loop->from),
               loop_name(profile, loop->thread)});
  if (loops.size() > kLoopRows) table.add({"", "", count_text(loops.size() - kLoopRows, "quieter loop")});
  table.print();
  print_line();
}

void print_stall_table(const Profile& profile, const EventLoops& found, const ReportOptions& report) {
  const auto name = [&](FunctionId id) { return shorten(profile.functions[id].name, kStallNameWidth); };
  const bool has_threads = found.loops.size() > 1;
  std::vector<std::string> headings = {">turn",     ">at", ">gc",      ">off CPU",
                                       ">blocking", "in",  "function", "where"};
  if (has_threads) headings.insert(headings.begin() + 2, "thread");
  Table table(headings);
  const auto shown = first_rows(found.stalls, report, kStallRows);
  for (const Stall& stall : shown) {
    const auto part = [&](Nanos time) { return time >= stall.duration / 50 ? duration_text(time) : ""; };
    std::vector<std::string> cells = {
        duration_text(stall.duration),
        fmt::format("{:.3f}s", static_cast<double>(stall.time) / 1e9),
        part(stall.gc),
        part(stall.off_cpu),
        part(stall.blocking),
        stall.blocking_call && !part(stall.blocking).empty() ? name(*stall.blocking_call) : "",
        name(stall.stack[0]) + (stall.stack.size() > 1 ? " ← " + name(stall.stack[1]) : ""),
        place_text(profile.functions[stall.stack[0]])};
    if (has_threads) cells.insert(cells.begin() + 2, loop_name(profile, stall.thread));
    table.add(cells);
  }
  print_heading("Longest turns; give one to `top --from --to` to see all that ran in it");
  table.print();
  if (shown.size() < found.stalls.size())
    print_line(
        fmt::format("  and {}; see --limit", count_text(found.stalls.size() - shown.size(), "shorter turn")));
}

void print_stalls_text(const Profile& profile, const EventLoops& found, const ReportOptions& report,
                       Nanos shortest) {
  print_heading(shorten(command_text(profile.session.command), 100));
  if (found.loops.empty())
    return print_line(
        "No sample of the selection is in an event loop. The main script runs before the loop starts; see "
        "`jitscope top`.");
  std::vector<const EventLoop*> loops;
  loops.reserve(found.loops.size());
  for (const EventLoop& loop : found.loops) loops.push_back(&loop);
  print_loops(profile, loops);
  found.stalls.empty() ? print_line(fmt::format("Found no turn of {} or more.", duration_text(shortest)))
                       : print_stall_table(profile, found, report);
  print_line();
  if (!found.unresolved.empty()) {
    const Stall& longest = found.unresolved.front();
    const Function& function = profile.functions[longest.stack.front()];
    print_wrapped(
        "", fmt::format("In {}, turns ran back to back and the samples cannot tell them apart. The longest "
                        "lasted {}, mostly in {} at {}.",
                        count_text(found.unresolved.size(), "busy period"), duration_text(longest.duration),
                        shorten(function.name, kStallNameWidth), place_text(function)));
  }
  print_line(
      "Turns are inferred from samples, so back-to-back calls of one callback can look like one turn.");
  if (!profile.session.wall)
    print_line(
        "This recording has CPU time only. To see turns that wait, as in execSync, record with --wall.");
}

}  // namespace

int run_stalls(const ReportOptions& report, std::optional<Nanos> min_duration) {
  if (!report.sample_index.empty()) throw Error("stalls are times, so --sample-index does not apply");
  Inputs inputs = open_inputs(report);
  Profile profile = load_inputs(inputs, report, {});
  require_recording(profile, report, "native frames of the event loop");
  if (std::none_of(profile.processes.begin(), profile.processes.end(), is_node))
    throw Error(report.name() + " has no Node process, and `stalls` knows only Node's event loop");
  const Nanos shortest = min_duration.value_or(kShortestStall);
  EventLoops found = find_stalls(profile, shortest);
  narrow_stalls(found, profile, narrow(profile, report.selection));
  report.json ? print_stalls_json(profile, found, report)
              : print_stalls_text(profile, found, report, shortest);
  return 0;
}

}  // namespace jitscope::cli
