#include "cli/options/arguments.h"
#include "interop/output/exporters.h"

namespace jitscope::cli {
namespace {

CLI::Option* add_pattern(CLI::App& command, const std::string& name, std::string& value,
                         const std::string& help) {
  return command.add_option(name, value, help)->type_name("REGEX")->check(analysis::pattern_error);
}

void add_files(CLI::App& command, ReportOptions& report) {
  command
      .add_option("FILE", report.files,
                  "Recordings, or other tools' profiles, read as one; - is standard input (profile.jitscope)")
      ->type_name("");
}

// Whatever does not read as a time is the name of a marker.
void add_bound(CLI::App& command, const std::string& name, const std::string& help, Nanos& time,
               std::string& marker) {
  const auto parse = [name, &time, &marker](const std::string& text) {
    try {
      time = parse_seconds(name, text);
    } catch (const CLI::ValidationError&) {
      if (text.empty()) throw;
      marker = text;
    }
  };
  command.add_option_function<std::string>(name, parse, help)->type_name("SECONDS|MARKER");
}

void add_selection(CLI::App& command, ReportOptions& report) {
  analysis::Selection& selection = report.selection;
  command
      .add_option("--sample-index,--sample_index", report.sample_index,
                  "What to weigh samples by, as in pprof: a name such as alloc_space, or a number")
      ->type_name("NAME");
  command.add_option("--pid", selection.pid, "Only this process")->type_name("PID");
  command.add_option("--thread", selection.thread, "Only threads with this name or id")->type_name("NAME");
  add_bound(command, "--from", "Only from this long into the recording, or from the start of this marker",
            selection.from, selection.from_marker);
  add_bound(command, "--to", "Only up to this long into the recording, or up to the end of this marker",
            selection.to, selection.to_marker);
  add_pattern(command, "--focus", selection.focus, "Only stacks with a function whose name or file matches");
  add_pattern(command, "--ignore", selection.ignore,
              "Leave out stacks with a function whose name or file matches");
  command.parse_complete_callback([&] {
    if (selection.from >= selection.to) throw CLI::ValidationError("--from", "it must be before --to");
  });
}

void add_report_output(CLI::App& command, ReportOptions& report) {
  command.add_option("--limit", report.limit, "Show at most this many rows")
      ->type_name("N")
      ->check(CLI::Range(0, INT32_MAX).description(""));
  command.add_flag("--json", report.json, "Print one JSON object");
}

CLI::App& add_report(CLI::App& app, Arguments& arguments, const char* name, const char* help,
                     const std::function<int()>& run) {
  CLI::App& command = add_command(app, arguments, name, help, run);
  add_files(command, arguments.report);
  add_selection(command, arguments.report);
  add_report_output(command, arguments.report);
  return command;
}

const std::map<std::string, analysis::GroupBy>& code_groupings() {
  using analysis::GroupBy;
  static const std::map<std::string, GroupBy> kGroupings = {
      {"function", GroupBy::function}, {"file", GroupBy::file}, {"package", GroupBy::package}};
  return kGroupings;
}

CLI::Option* add_code_grouping(CLI::App& command, analysis::GroupBy& by) {
  return command
      .add_option_function<std::string>(
          "--by", [&by](const std::string& text) { by = code_groupings().at(text); }, "What a row is")
      ->type_name("function|file|package")
      ->check(CLI::IsMember(code_groupings()).description(""));
}

void add_snapshot_choice(CLI::App& command, ReportOptions& report) {
  command.add_option("--snapshot", report.snapshot, "Which heap snapshot of a recording; `info` lists them")
      ->type_name("N")
      ->check(CLI::Range(1, INT32_MAX).description(""));
}

void add_sensitive_flag(CLI::App& command, ReportOptions& report, const char* output) {
  command.add_flag(
      "--include-sensitive", report.include_sensitive,
      std::string("Keep arguments, strings and dictionary keys in ") + output + "; they may be secrets");
}

void add_heap(CLI::App& app, Arguments& a) {
  CLI::App& heap =
      add_report(app, a, "heap", "Show what keeps memory alive, in a recording or a V8 or Dart snapshot",
                 [&] { return run_heap(a.report, a.heap); });
  heap.remove_option(heap.get_option("--focus"));
  heap.remove_option(heap.get_option("--ignore"));
  add_snapshot_choice(heap, a.report);
  auto* tree = heap.add_flag("--tree", a.heap.tree, "Show the largest retainers as a tree");
  auto* strings = heap.add_flag("--strings", a.heap.strings, "Show duplicate strings")->excludes(tree);
  heap.add_option("--why", a.heap.why, "Show the paths that hold a type, or the object with this id")
      ->type_name("TYPE|@ID")
      ->excludes(tree)
      ->excludes(strings);
}

double parse_percent(const std::string& text) {
  char* rest = nullptr;
  const double percent = std::strtod(text.c_str(), &rest);
  if (rest == text.c_str() || (*rest != '\0' && std::string_view(rest) != "%") ||
      !(percent >= 0 && percent < 1e9))
    throw CLI::ValidationError("--fail-above", text + " is not a percentage, such as 5 or 2.5%");
  return percent;
}

void add_diff(CLI::App& app, Arguments& a) {
  CLI::App& diff = add_command(app, a, "diff", "Show what changed between two profiles or heap snapshots",
                               [&] { return run_diff(a.report, a.diff); });
  auto* old_file = diff.add_option("OLD", a.diff.old_file, "A recording, a profile or a snapshot")
                       ->type_name("")
                       ->capture_default_str();
  diff.add_option("NEW", a.diff.new_file, "Without it, OLD's first and last snapshots are compared")
      ->type_name("");
  auto* old_runs = diff.add_option("--old", a.diff.old_runs,
                                   "Several runs in the place of OLD; their spread gives the noise")
                       ->type_name("FILE")
                       ->excludes(old_file);
  auto* new_runs = diff.add_option("--new", a.diff.new_runs, "Several runs in the place of NEW")
                       ->type_name("FILE")
                       ->needs(old_runs);
  old_runs->needs(new_runs);
  add_code_grouping(diff, a.diff.by);
  std::vector<CLI::Option*> kinds;
  const auto add_kind = [&](const char* flag, DiffKind kind, const char* help) {
    CLI::Option* option = diff.add_flag_callback(
        flag, [&a, kind] { a.diff.kind = kind; }, help);
    for (CLI::Option* other : kinds) option->excludes(other);
    kinds.push_back(option);
  };
  add_kind("--cpu", DiffKind::samples, "Compare samples; the default, unless both have heap snapshots");
  add_kind("--calls", DiffKind::calls, "Compare the numbers of calls");
  add_kind("--allocs", DiffKind::allocations, "Compare allocated bytes");
  add_kind("--native-allocs", DiffKind::native_allocations, "Compare bytes from malloc");
  add_kind("--heap", DiffKind::heap, "Compare heap snapshots");
  diff.add_option_function<std::string>(
          "--fail-above", [&](const std::string& text) { a.diff.fail_above = parse_percent(text); },
          "Exit with 3 if the total or one row grew, beyond noise, by more than this share of the old total")
      ->type_name("PERCENT");
  diff.add_option("-o,--output", a.diff.output,
                  "Also write a page with the changes, or a differential flame graph")
      ->type_name("FILE.html|FILE.svg");
  diff.add_flag("--no-source", a.diff.no_source, "Leave the source of hot lines out of the page");
  add_sensitive_flag(diff, a.report, "the page or the flame graph");
  diff.add_option("--snapshots", a.diff.snapshots, "Which snapshot of each; `info` lists them")
      ->type_name("OLD,NEW")
      ->delimiter(',')
      ->expected(2)
      ->check(CLI::Range(1, INT32_MAX).description(""));
  add_selection(diff, a.report);
  add_report_output(diff, a.report);
}

void add_view(CLI::App& app, Arguments& a) {
  CLI::App& view = add_command(app, a, "view", "Write one page that shows it all, and open it",
                               [&] { return run_view(a.report, a.view); });
  add_files(view, a.report);
  view.add_option("-o,--output", a.view.output, "Where to write (the first FILE's name, with .html)")
      ->type_name("PAGE");
  view.add_flag("--no-open", a.view.no_open, "Do not start a browser");
  view.add_flag("--no-source", a.view.no_source, "Leave the source of hot lines out of the page");
  add_sensitive_flag(view, a.report, "the page");
  add_selection(view, a.report);
  add_snapshot_choice(view, a.report);
}

CLI::App& add_object_report(CLI::App& app, Arguments& arguments, const char* name, const char* help,
                            bool groups_code, const std::function<int()>& run) {
  using analysis::Grouping;
  std::map<std::string, Grouping> groupings = {{"site", Grouping::site},
                                               {"type", Grouping::type},
                                               {"function", Grouping::function},
                                               {"line", Grouping::line},
                                               {"stack", Grouping::stack}};
  if (groups_code) groupings.insert({{"file", Grouping::function}, {"package", Grouping::function}});
  const auto choose = [&arguments, groupings](const std::string& text) {
    arguments.objects.grouping = groupings.at(text);
    if (code_groupings().contains(text)) arguments.objects.by = code_groupings().at(text);
  };
  CLI::App& command = add_report(app, arguments, name, help, run);
  command.add_option_function<std::string>("--by", choose, "What a row is; a site is a type in a function")
      ->type_name(groups_code ? "site|type|function|line|stack|file|package"
                              : "site|type|function|line|stack")
      ->check(CLI::IsMember(groupings).description(""));
  add_pattern(command, "--type", arguments.report.selection.type, "Only objects whose type matches");
  command.add_flag("--native", arguments.objects.native,
                   "Show blocks from malloc instead of the collector's objects");
  return command;
}

void add_calls(CLI::App& app, Arguments& a) {
  CLI::App& calls =
      add_report(app, a, "calls", "Show how often functions were called, and how long they took",
                 [&] { return run_calls(a.report, a.calls); });
  auto* timeline = calls.add_flag("--timeline", a.calls.timeline, "Show each call in order");
  add_min_duration(calls, a.report.selection.min_duration)->needs(timeline);
  auto* tree = calls.add_flag("--tree", a.calls.tree, "Show the call tree")->excludes(timeline);
  add_pattern(calls, "--callers", a.calls.callers, "Show who calls the matching functions")
      ->excludes(timeline)
      ->excludes(tree);
  add_pattern(calls, "--callees", a.calls.callees, "Show what the matching functions call")
      ->excludes(timeline)
      ->excludes(tree);
}

void add_top(CLI::App& app, Arguments& a) {
  CLI::App& top = add_report(app, a, "top", "Show the hottest functions", [&] {
    return a.live.is_on ? run_live_top(a.report, a.top, a.live) : run_top(a.report, a.top);
  });
  auto* tree = top.add_flag("--tree", a.top.tree, "Show the call tree");
  auto* lines =
      top.add_flag("--lines", a.top.lines, "Show source lines instead of functions")->excludes(tree);
  auto* callers = add_pattern(top, "--callers", a.top.callers, "Show who calls the matching functions")
                      ->excludes(tree)
                      ->excludes(lines);
  top.add_option_function<std::string>(
         "--by",
         [&a](const std::string& text) {
           a.top.by_test = text == "test";
           a.top.by = code_groupings().at(a.top.by_test ? "file" : text);
         },
         "What a row is")
      ->type_name("function|file|package|test")
      ->check(CLI::IsMember({"function", "file", "package", "test"}).description(""))
      ->excludes(tree)
      ->excludes(lines)
      ->excludes(callers);
  top.add_flag("--native", a.top.native, "Show runtime and native frames among the program's own");
  add_live_options(top, a);
}

void add_objects(CLI::App& app, Arguments& a) {
  add_object_report(app, a, "allocs", "Show who allocates what", true,
                    [&] { return run_allocs(a.report, a.objects); });
  CLI::App& lifetimes = add_object_report(app, a, "lifetimes", "Show how long objects live, and what leaks",
                                          false, [&] { return run_lifetimes(a.report, a.objects); });
  auto* objects = lifetimes.add_flag("--objects", a.objects.objects, "Show each recorded object");
  auto* leaks =
      lifetimes.add_flag("--leaks", a.objects.leaks, "Rank the sites whose live bytes keep growing")
          ->excludes(objects);
  lifetimes.add_flag("--waste", a.objects.waste, "Rank the sites whose dead objects hold memory longest")
      ->excludes(objects)
      ->excludes(leaks)
      ->excludes("--native");
}

void add_stalls(CLI::App& app, Arguments& a) {
  CLI::App& stalls = add_report(app, a, "stalls", "Show the longest turns of Node's event loop",
                                [&] { return run_stalls(a.report, a.shortest_stall); });
  add_seconds(stalls, "--min-duration", "Leave out shorter turns (20ms)",
              [&](Nanos time) { a.shortest_stall = time; });
}

void add_export(CLI::App& app, Arguments& a) {
  CLI::App& exporting = add_command(app, a, "export", "Write a recording in another tool's format",
                                    [&] { return run_export(a.report, a.exporting); });
  std::vector<std::string> formats;
  for (const interop::Exporter& exporter : interop::exporters()) formats.emplace_back(exporter.name);
  formats.insert(formats.end(), {kHeapSnapshotFormat, kHeapTraceFormat});
  exporting.add_option("--format", a.exporting.format, "The format")
      ->type_name("NAME")
      ->required()
      ->check(CLI::IsMember(formats));
  exporting.add_option("-o,--output", a.exporting.output, "Where to write; - is standard output")
      ->type_name("FILE")
      ->required();
  add_sensitive_flag(exporting, a.report, "the file");
  add_files(exporting, a.report);
  add_selection(exporting, a.report);
  add_min_duration(exporting, a.report.selection.min_duration);
  add_snapshot_choice(exporting, a.report);
}

}  // namespace

void add_report_commands(CLI::App& app, Arguments& arguments) {
  for (const auto add : {add_top, add_stalls, add_calls, add_objects, add_heap, add_view, add_diff})
    add(app, arguments);
  add_report(app, arguments, "markers", "Show the moments and spans that the program marked",
             [&] { return run_markers(arguments.report); });
  add_report(app, arguments, "jit", "Show compiles, moves, address reuse and deopts",
             [&] { return run_jit(arguments.report); });
  add_report(app, arguments, "gc", "Show garbage collection pauses",
             [&] { return run_gc(arguments.report); });
  add_report(app, arguments, "info", "Show what a recording holds, and what it lost",
             [&] { return run_info(arguments.report); });
  add_export(app, arguments);
}

}  // namespace jitscope::cli
