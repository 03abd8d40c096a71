// The command line. CLI11 is slow to compile, so only this file includes it.

#include <CLI/CLI.hpp>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "cli/allocation_rate.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/usage.h"
#include "format/error.h"
#include "interop/exporters.h"

namespace jitscope::cli {
namespace {

struct Arguments {
  launch::RecordOptions record{.output = kDefaultFile};
  ReportOptions report;
  TopOptions top;
  CallsOptions calls;
  ObjectOptions objects;
  std::optional<std::string> allocation_rate;    // What follows --allocs=.
  std::optional<std::string> snapshot_interval;  // What follows --heap=.
  std::optional<std::string> trace_interval;     // What follows --exact-lifetimes=.
  HeapOptions heap;
  DiffOptions diff;
  ViewOptions view;
  ExportOptions exporting;
  pid_t pid = 0;
  std::function<int()> run;
};

Nanos parse_seconds(const std::string& name, const std::string& text) {
  char* unit = nullptr;
  const double number = std::strtod(text.c_str(), &unit);
  const std::map<std::string, double> scales = {{"", 1e9}, {"s", 1e9},  {"ms", 1e6},  {"us", 1e3},
                                                {"ns", 1}, {"m", 60e9}, {"h", 3600e9}};
  const auto scale = scales.find(unit);
  if (unit == text.c_str() || scale == scales.end() || !(number >= 0 && number * scale->second < 1e18)) {
    throw CLI::ValidationError(name, text + " is not a number of seconds, such as 2.5 or 200ms");
  }
  return static_cast<Nanos>(std::llround(number * scale->second));
}

CLI::Option* add_seconds(CLI::App& command, const std::string& name, const std::string& help,
                         const std::function<void(Nanos)>& store) {
  const auto parse = [name, store](const std::string& text) { store(parse_seconds(name, text)); };
  return command.add_option_function<std::string>(name, parse, help)->type_name("SECONDS");
}

CLI::Option* add_pattern(CLI::App& command, const std::string& name, std::string& value,
                         const std::string& help) {
  return command.add_option(name, value, help)->type_name("REGEX")->check(analysis::pattern_error);
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, const char* name, const char* help,
                      const std::function<int()>& run) {
  std::string footer = "Examples:";
  for (const std::string_view example : examples_of(name)) (footer += "\n  ") += example;
  return *app.add_subcommand(name, help)->footer(footer)->callback([&arguments, run] {
    arguments.run = run;
  });
}

void add_files(CLI::App& command, ReportOptions& report) {
  command
      .add_option("FILE", report.files,
                  "Recordings, or other tools' profiles, read as one; - is standard input (profile.jitscope)")
      ->type_name("");
}

void add_selection(CLI::App& command, ReportOptions& report) {
  analysis::Selection& selection = report.selection;
  command
      .add_option("--sample-index,--sample_index", report.sample_index,
                  "What to weigh samples by, as in pprof: a name such as alloc_space, or a number")
      ->type_name("NAME");
  command.add_option("--pid", selection.pid, "Only this process")->type_name("PID");
  command.add_option("--thread", selection.thread, "Only threads with this name or id")->type_name("NAME");
  add_seconds(command, "--from", "Only from this long into the recording",
              [&](Nanos time) { selection.from = time; });
  add_seconds(command, "--to", "Only up to this long into the recording",
              [&](Nanos time) { selection.to = time; });
  add_pattern(command, "--focus", selection.focus, "Only stacks with a function whose name matches");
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

void add_snapshot_choice(CLI::App& command, ReportOptions& report) {
  command.add_option("--snapshot", report.snapshot, "Which heap snapshot of a recording; `info` lists them")
      ->type_name("N")
      ->check(CLI::Range(1, INT32_MAX).description(""));
}

void add_heap_options(CLI::App& record, Arguments& arguments) {
  launch::SnapshotOptions& snapshots = arguments.record.snapshots;
  record.add_flag_callback(
      "--heap",
      [&] {
        snapshots.at_exit = true;
        if (arguments.snapshot_interval)
          snapshots.interval = parse_seconds("--heap", *arguments.snapshot_interval);
        if (snapshots.interval == 0) throw CLI::ValidationError("--heap", "it must be more than 0");
      },
      "Take a heap snapshot at exit; --heap=SECONDS also takes one that often");
  record.add_flag("--force-heap", snapshots.without_room, "Take snapshots even if memory seems too short");
}

void add_heap(CLI::App& app, Arguments& a) {
  CLI::App& heap =
      add_report(app, a, "heap", "Show what keeps memory alive, in a recording or a V8 or Dart snapshot",
                 [&] { return run_heap(a.report, a.heap); });
  heap.remove_option(heap.get_option("--focus"));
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
  diff.add_option("OLD", a.diff.old_file, "A recording, a profile or a snapshot")
      ->type_name("")
      ->capture_default_str();
  diff.add_option("NEW", a.diff.new_file, "Without it, OLD's first and last snapshots are compared")
      ->type_name("");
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
  add_kind("--heap", DiffKind::heap, "Compare heap snapshots");
  diff.add_option_function<std::string>(
          "--fail-above", [&](const std::string& text) { a.diff.fail_above = parse_percent(text); },
          "Exit with 3 if the total or one row grew, beyond noise, by more than this share of the old total")
      ->type_name("PERCENT");
  diff.add_option("-o,--output", a.diff.output, "Also write a differential flame graph")
      ->type_name("FILE.svg");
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
  add_selection(view, a.report);
  add_snapshot_choice(view, a.report);
}

format::Tag parse_label(const std::string& text, std::span<const format::Tag> earlier) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == text.size())
    throw CLI::ValidationError("--label", "'" + text + "' is not KEY=VALUE");
  const std::string key = text.substr(0, equals);
  if (key == "thread" || key == "pid" || key == "tid" || key == "type")
    throw CLI::ValidationError("--label",
                               "the pprof export has its own label " + key + "; choose another key");
  if (std::any_of(earlier.begin(), earlier.end(), [&](const format::Tag& label) { return label.key == key; }))
    throw CLI::ValidationError("--label", key + " is given twice");
  return {key, text.substr(equals + 1)};
}

void add_service_options(CLI::App& record, launch::RecordOptions& options) {
  auto* rotate = add_seconds(record, "--rotate", "Start another numbered file this often; each opens alone",
                             [&](Nanos time) {
                               if (time < 100'000'000)
                                 throw CLI::ValidationError("--rotate", "it must be at least 100ms");
                               options.rotation.interval = time;
                             });
  // A trace is one chain of events.
  rotate->excludes("--exact-lifetimes", "--verify-lifetimes");
  record.add_option("--keep", options.rotation.keep, "Remove all but the newest N files of the series")
      ->type_name("N")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->needs(rotate);
  record
      .add_option_function<std::vector<std::string>>(
          "--label",
          [&](const std::vector<std::string>& texts) {
            for (const std::string& text : texts) options.labels.push_back(parse_label(text, options.labels));
          },
          "A label for the pprof export; it may be repeated")
      ->type_name("KEY=VALUE");
}

CLI::Option* add_min_duration(CLI::App& command, Nanos& duration) {
  return add_seconds(command, "--min-duration", "Leave shorter calls out of the timeline, as in 100us",
                     [&duration](Nanos time) { duration = time; });
}

void add_call_options(CLI::App& record, launch::RecordOptions& options) {
  capture::CallOptions& calls = options.calls;
  record.add_flag("--calls", calls.enabled,
                  "Count and time every call; --calls=GLOB,... picks by name or file");
  auto* timeline = record.add_flag("--calls-timeline", calls.timeline, "Also keep each call, with its time");
  add_min_duration(record, options.min_call_duration)->needs(timeline);
  record
      .add_option_function<std::string>(
          "--calls-clock", [&](const std::string& name) { calls.system_clock = name == "system"; },
          "auto times calls by the cycle counter where that is invariant")
      ->type_name("auto|system")
      ->check(CLI::IsMember({"auto", "system"}).description(""));
}

void add_allocation_options(CLI::App& record, Arguments& arguments) {
  const auto set = [&arguments](const char* name, auto parse, const std::string& text) {
    try {
      arguments.record.allocations = parse(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  auto* allocs = record.add_flag_callback(
      "--allocs",
      [set, &arguments] { set("--allocs", parse_interval, arguments.allocation_rate.value_or("512k")); },
      "Sample allocations and their deaths; --allocs=BYTES sets the mean interval (512k), and =all takes "
      "each");
  record
      .add_option_function<std::string>(
          "--alloc-probability",
          [set](const std::string& text) { set("--alloc-probability", parse_probability, text); },
          "Sample each object with this chance instead")
      ->type_name("P")
      ->excludes(allocs);
}

void add_trace_options(CLI::App& record, Arguments& arguments) {
  capture::TraceOptions& trace = arguments.record.trace;
  auto* exact = record.add_flag_callback(
      "--exact-lifetimes",
      [&] {
        const std::string text = arguments.trace_interval.value_or("1");
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), trace.every);
        if (error != std::errc() || *end != '\0' || trace.every == 0)
          throw CLI::ValidationError("--exact-lifetimes",
                                     "'" + text + "' is not a number of allocations, such as 100");
      },
      "Find when each object became unreachable; --exact-lifetimes=EVERY is faster, and right to within that "
      "many allocations");
  auto* verify = record.add_flag("--verify-lifetimes", trace.verify,
                                 "The same, and check the result against full marks of the heap");
  // A trace must see every object's birth.
  for (CLI::Option* option : {exact, verify}) option->excludes("--delay", "--paused");
}

CLI::App& add_object_report(CLI::App& app, Arguments& arguments, const char* name, const char* help,
                            const std::function<int()>& run) {
  using analysis::Grouping;
  static const std::map<std::string, Grouping> kGroupings = {{"site", Grouping::site},
                                                             {"type", Grouping::type},
                                                             {"function", Grouping::function},
                                                             {"line", Grouping::line},
                                                             {"stack", Grouping::stack}};
  CLI::App& command = add_report(app, arguments, name, help, run);
  command
      .add_option_function<std::string>(
          "--by", [&](const std::string& text) { arguments.objects.grouping = kGroupings.at(text); },
          "What a row is; a site is a type in a function")
      ->type_name("site|type|function|line|stack")
      ->check(CLI::IsMember(kGroupings).description(""));
  add_pattern(command, "--type", arguments.report.selection.type, "Only objects whose type matches");
  return command;
}

void add_record(CLI::App& app, Arguments& arguments) {
  launch::RecordOptions& options = arguments.record;
  CLI::App& command = add_command(app, arguments, "record", "Run a command and record where its time goes",
                                  [&] { return run_record(options); });
  command.add_option("-o,--output", options.output, "Where to write")
      ->type_name("FILE")
      ->capture_default_str();
  command.add_option("--hz", options.hz, "Samples for each second of a thread's CPU time")
      ->type_name("N")
      ->check(CLI::Range(1, 20'000).description(""))
      ->capture_default_str();
  command.add_flag("--wall", options.wall, "Also account for the time that threads wait");
  add_call_options(command, options);
  add_allocation_options(command, arguments);
  add_heap_options(command, arguments);
  auto* delay = add_seconds(command, "--delay", "Start sampling after this long",
                            [&](Nanos time) { options.delay = time; });
  add_seconds(command, "--duration", "Finish the file after sampling this long; the program runs on",
              [&](Nanos time) {
                if (time == 0) throw CLI::ValidationError("--duration", "it must be more than 0");
                options.duration = time;
              });
  command.add_flag("--paused", options.paused, "Sample only after `jitscope start`")->excludes(delay);
  add_trace_options(command, arguments);
  add_service_options(command, options);
  command
      .add_option("--program", options.programs,
                  "Also record programs of this name that have no agent, wherever they start")
      ->type_name("NAME");
  command
      .add_option_function<std::string>(
          "--sampler", [&](const std::string& name) { options.force_timer = name == "timer"; },
          "auto tries perf events first; timer uses CPU timers only")
      ->type_name("auto|timer")
      ->check(CLI::IsMember({"auto", "timer"}).description(""));
  command
      .add_option_function<size_t>(
          "--buffer", [&](size_t kib) { options.ring_size = std::bit_ceil(kib << 10); },
          "Shared memory for each process (8192)")
      ->type_name("KIB")
      ->check(CLI::Range(16, 1 << 20).description(""));
  command.add_option("COMMAND", options.command, "The program and its arguments")->type_name("");
  command.parse_complete_callback([&] {
    options.calls.enabled = options.calls.enabled || options.calls.timeline;
    if (options.trace.verify && options.trace.every == 0) options.trace.every = 1;
    if (options.command.empty())
      throw CLI::ValidationError("record needs a command, as in: jitscope record -- node app.js");
  });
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

void add_commands(CLI::App& app, Arguments& a) {
  add_record(app, a);
  CLI::App& start =
      add_command(app, a, "start", "Start sampling in a paused recording", [&] { return run_start(a.pid); });
  CLI::App& stop = add_command(app, a, "stop", "Finish a recording and leave its program running",
                               [&] { return run_stop(a.pid); });
  CLI::App& snapshot = add_command(app, a, "snapshot", "Add a heap snapshot to a running recording",
                                   [&] { return run_snapshot(a.pid); });
  for (CLI::App* command : {&start, &stop, &snapshot}) {
    command->add_option("PID", a.pid, "The recorder, or any process below it")
        ->type_name("")
        ->required()
        ->check(CLI::Range(1, INT32_MAX).description(""));
  }

  CLI::App& top =
      add_report(app, a, "top", "Show the hottest functions", [&] { return run_top(a.report, a.top); });
  auto* tree = top.add_flag("--tree", a.top.tree, "Show the call tree");
  auto* lines =
      top.add_flag("--lines", a.top.lines, "Show source lines instead of functions")->excludes(tree);
  add_pattern(top, "--callers", a.top.callers, "Show who calls the matching functions")
      ->excludes(tree)
      ->excludes(lines);
  top.add_flag("--native", a.top.native, "Show runtime and native frames among the program's own");
  add_calls(app, a);
  add_object_report(app, a, "allocs", "Show who allocates what",
                    [&] { return run_allocs(a.report, a.objects); });
  CLI::App& lifetimes = add_object_report(app, a, "lifetimes", "Show how long objects live, and what leaks",
                                          [&] { return run_lifetimes(a.report, a.objects); });
  auto* objects = lifetimes.add_flag("--objects", a.objects.objects, "Show each recorded object");
  lifetimes.add_flag("--leaks", a.objects.leaks, "Rank the sites whose live bytes keep growing")
      ->excludes(objects);
  add_heap(app, a);
  add_view(app, a);
  add_diff(app, a);
  add_report(app, a, "markers", "Show the moments and spans that the program marked",
             [&] { return run_markers(a.report); });
  add_report(app, a, "jit", "Show compiles, moves, address reuse and deopts",
             [&] { return run_jit(a.report); });
  add_report(app, a, "gc", "Show garbage collection pauses", [&] { return run_gc(a.report); });
  add_report(app, a, "info", "Show what a recording holds, and what it lost",
             [&] { return run_info(a.report); });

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
  add_files(exporting, a.report);
  add_selection(exporting, a.report);
  add_min_duration(exporting, a.report.selection.min_duration);
  add_snapshot_choice(exporting, a.report);

  add_command(app, a, "doctor", "Check that this machine can record", run_doctor);
}

// A type's name gives the choices, as "a|b" or as "NAME:{a,b}". Those in capitals stand for any value.
OptionUsage usage_of(const CLI::Option& option) {
  OptionUsage usage{.names = CLI::detail::split(option.get_name(false, true), ','),
                    .help = option.get_description()};
  if (option.get_positional()) return {.names = {option.get_name(true)}, .help = usage.help};
  if (option.get_items_expected_max() == 0) return usage;
  const std::string type = option.get_type_name();
  usage.value = type.substr(0, type.find(':'));
  if (const size_t open = type.find('{'); open != std::string::npos) {
    usage.choices = CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
    usage.help += ": " + CLI::detail::join(usage.choices, ", ");
  } else if (std::islower(usage.value[0]) != 0) {
    usage.choices = CLI::detail::split(usage.value, '|');
  }
  return usage;
}

std::vector<CommandUsage> usage_of(const CLI::App& app) {
  std::vector<CommandUsage> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands.push_back({command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (option != command->get_help_ptr()) commands.back().options.push_back(usage_of(*option));
    }
  }
  return commands;
}

// Takes the recorded command off the end of `words`, so that none of it is read as ours. It follows "--",
// or else starts at the first word that is neither an option nor an option's value.
std::vector<std::string> take_command(const CLI::App& record, std::vector<std::string>& words) {
  if (words.empty() || words[0] != record.get_name()) return {};
  auto end = words.begin() + 1;
  while (end != words.end() && end->starts_with('-') && *end != "--") {
    const CLI::Option* option = record.get_option_no_throw(*end++);
    if (option != nullptr && option->get_items_expected_max() > 0 && end != words.end()) ++end;
  }
  std::vector<std::string> command(end + (end != words.end() && *end == "--" ? 1 : 0), words.end());
  words.erase(end, words.end());
  return command;
}

// CLI11 has no option whose value is optional and only ever follows "=". This leaves the plain flag, and
// joins its values with commas.
std::optional<std::string> take_values(std::vector<std::string>& words, const std::string& flag) {
  std::optional<std::string> values;
  for (std::string& word : words) {
    if (!word.starts_with(flag + '=')) continue;
    values = (values && !values->empty() ? *values + ',' : "") + word.substr(flag.size() + 1);
    word = flag;
  }
  return values;
}

int run(std::vector<std::string> words) {
  CLI::App app("A profiler for programs that run on a JIT and a garbage collector.", "jitscope");
  Arguments arguments;
  app.set_version_flag("--version", "jitscope " JITSCOPE_VERSION)->group("Options");
  app.require_subcommand(0, 1)->footer("Start with: jitscope record -- node app.js && jitscope top");
  add_commands(app, arguments);
  // These two are for the build and for the scripts in completions/.
  if (!words.empty() && (words[0] == "__manual" || words[0] == "__complete")) {
    const std::string text = words[0] == "__manual"
                                 ? manual_page(app.get_description(), usage_of(app))
                                 : completions(usage_of(app), {words.begin() + 1, words.end()});
    return write_all(STDOUT_FILENO, text) ? 0 : kBadInput;
  }
  arguments.record.command = take_command(*app.get_subcommand("record"), words);
  // CLI11 would take a file that is called [a,b] for a list of two.
  for (std::string& word : words) {
    if (word.starts_with('[') && word.ends_with(']') && access(word.c_str(), F_OK) == 0) word.insert(0, "./");
  }
  arguments.record.calls.globs = take_values(words, "--calls").value_or("");
  arguments.allocation_rate = take_values(words, "--allocs");
  arguments.snapshot_interval = take_values(words, "--heap");
  arguments.trace_interval = take_values(words, "--exact-lifetimes");
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const auto chosen = app.get_subcommands();
    print_notice(error.what());
    print_notice("see `jitscope " + (chosen.empty() ? "" : chosen[0]->get_name() + ' ') + "--help`");
    return kBadUsage;
  }
  if (!arguments.run) {
    std::fputs(app.help().c_str(), stderr);
    return kBadUsage;
  }
  const int status = arguments.run();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw Error("cannot write the report: " + errno_text());
  return status;
}

}  // namespace
}  // namespace jitscope::cli

int main(int argc, char** argv) {
  try {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function in CLI11
    return jitscope::cli::run({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    jitscope::cli::print_notice("there is not enough memory for this input");
    return jitscope::cli::kBadInput;
  } catch (const std::exception& error) {
    jitscope::cli::print_notice(error.what());
    return jitscope::cli::kBadInput;
  }
}
