#include <bit>
#include <charconv>

#include "base/error.h"
#include "cli/options/arguments.h"
#include "cli/record/allocation_rate.h"

namespace jitscope::cli {
namespace {

void add_heap_options(CLI::App& record, Arguments& arguments) {
  recorder::SnapshotOptions& snapshots = arguments.record.snapshots;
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

void add_service_options(CLI::App& record, recorder::RecordOptions& options) {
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
          "A label for --push and the pprof and otlp exports; it may be repeated")
      ->type_name("KEY=VALUE");
}

void add_call_options(CLI::App& record, recorder::RecordOptions& options) {
  capture::CallOptions& calls = options.calls;
  record.add_flag("--calls", calls.enabled,
                  "Count and time every call; --calls=GLOB,... picks by name or file");
  auto* timeline = record.add_flag("--calls-timeline", calls.timeline, "Also keep each call, with its time");
  add_min_duration(record, options.min_call_duration)->needs(timeline);
  record
      .add_flag("--counts-only", calls.counts_only,
                "Count calls without their times and callers, which costs far less")
      ->excludes(timeline);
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
  record.add_flag_callback(
      "--native-allocs",
      [&arguments] {
        try {
          arguments.record.native_interval =
              parse_interval(arguments.native_interval.value_or("512k")).interval;
        } catch (const Error&) {
          arguments.record.native_interval = 0;
        }
        if (arguments.record.native_interval == 0)
          throw CLI::ValidationError("--native-allocs", "BYTES must be from 1 to 1g, such as 4096 or 64k");
      },
      "Sample malloc and free; --native-allocs=BYTES sets the mean interval (512k)");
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

void add_trust_seccomp(CLI::App& command, recorder::RecordOptions& options) {
  command.add_flag("--trust-seccomp", options.trust_seccomp,
                   "Attach although the process has a seccomp filter that we cannot read");
}

void check_target(const recorder::RecordOptions& options) {
  const auto refuse = [](const std::string& text) { throw CLI::ValidationError(text); };
  if (options.pid == 0) {
    if (options.command.empty())
      refuse(
          "record needs a command, as in: jitscope record -- node app.js, or a process, as in: --pid 4242");
    if (options.trust_seccomp) refuse("--trust-seccomp needs --pid");
    return;
  }
  const std::string remedy = "; start the program with `jitscope record -- COMMAND` instead";
  if (!options.command.empty()) refuse("record takes --pid or a command, not both");
  if (!options.programs.empty()) refuse("--program does not work with --pid, which records one process");
  if (options.calls.enabled)
    refuse("calls cannot be traced with --pid, since that changes code as it is compiled" + remedy);
  if (options.native_interval != 0)
    refuse("--native-allocs does not work with --pid, since malloc must be replaced from the start" + remedy);
  if (options.trace.every != 0)
    refuse("exact lifetimes cannot be traced with --pid, since they need every object's birth" + remedy);
}

void add_record(CLI::App& app, Arguments& arguments) {
  recorder::RecordOptions& options = arguments.record;
  CLI::App& command = add_command(app, arguments, "record", "Run a command and record where its time goes",
                                  [&] { return run_pushing(arguments.push, options, run_record); });
  command.add_option("-o,--output", options.output, "Where to write")
      ->type_name("FILE")
      ->capture_default_str();
  command.add_option("-p,--pid", options.pid, "Attach to this running process instead; see `jitscope ps`")
      ->type_name("PID")
      ->check(CLI::Range(1, INT32_MAX).description(""));
  add_trust_seccomp(command, options);
  command.add_option("--hz", options.hz, "Samples for each second of a thread's CPU time")
      ->type_name("N")
      ->check(CLI::Range(1, 20'000).description(""))
      ->capture_default_str();
  command.add_flag("--wall", options.wall, "Also account for the time that threads wait");
  command.add_flag("--async", options.awaiters,
                   "Continue stacks through the async functions that await them");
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
  add_push_options(command, arguments.push);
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
    options.calls.enabled = options.calls.enabled || options.calls.timeline || options.calls.counts_only;
    if (options.trace.verify && options.trace.every == 0) options.trace.every = 1;
    check_target(options);
  });
}

}  // namespace

void add_recording_commands(CLI::App& app, Arguments& arguments) {
  add_record(app, arguments);
  CLI::App& start = add_command(app, arguments, "start", "Start a window of sampling in a paused recording",
                                [&] { return run_start(arguments.pid); });
  CLI::App& stop =
      add_command(app, arguments, "stop", "Finish the window's file and leave the program running",
                  [&] { return run_stop(arguments.pid, arguments.is_final_stop); });
  stop.add_flag("--final", arguments.is_final_stop,
                "End the recording for good, and take our hooks out of the program");
  CLI::App& snapshot = add_command(app, arguments, "snapshot", "Take a heap snapshot of a running process",
                                   [&] { return run_snapshot(arguments.pid, arguments.record); });
  snapshot
      .add_option("-o,--output", arguments.record.output,
                  "Where to write, unless the process is being recorded")
      ->type_name("FILE")
      ->capture_default_str();
  snapshot.add_flag("--force-heap", arguments.record.snapshots.without_room,
                    "Take it even if memory seems too short");
  add_trust_seccomp(snapshot, arguments.record);
  for (CLI::App* command : {&start, &stop, &snapshot}) {
    command
        ->add_option("PID", arguments.pid,
                     command == &snapshot ? "The process, or its recorder"
                                          : "The recorder, or any process that it records")
        ->type_name("")
        ->required()
        ->check(CLI::Range(1, INT32_MAX).description(""));
  }
  add_command(app, arguments, "ps", "List the running processes that `record --pid` can attach to", [&] {
    return run_ps(arguments.report.json);
  }).add_flag("--json", arguments.report.json, "Print one JSON object");
}

}  // namespace jitscope::cli
