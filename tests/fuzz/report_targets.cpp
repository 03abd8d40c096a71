// Files that users name, through the commands that read them. What is printed as JSON must be JSON.

#include <rapidjson/reader.h>

#include <cstdio>
#include <cstdlib>

#include "cli/common/commands.h"
#include "format/chunk.h"
#include "interop/output/exporters.h"
#include "targets.h"

namespace jitscope::fuzz {
namespace {

using namespace cli;

struct Command {
  std::function<int(const ReportOptions&)> run;
  bool prints_json = false;
  bool json_flag = false;
  std::string sample_index;
};

using Commands = std::vector<Command>;

class CapturedOutput {
 public:
  CapturedOutput() : real_(std::exchange(stdout, open_memstream(&text_, &size_))) {}
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput() {
    std::fclose(std::exchange(stdout, real_));
    std::free(text_);
  }

  bool is_json() const {
    std::fflush(stdout);
    rapidjson::StringStream stream(text_);
    rapidjson::BaseReaderHandler<> ignore;
    return !rapidjson::Reader().Parse<rapidjson::kParseValidateEncodingFlag>(stream, ignore).IsError();
  }

 private:
  char* text_ = nullptr;
  size_t size_ = 0;
  FILE* real_;
};

void run_on(const Command& command, std::string_view content) {
  const MemoryFile file(content);
  const CapturedOutput output;
  command.run({.files = {file.path()}, .sample_index = command.sample_index, .json = command.json_flag});
  if (command.prints_json && !output.is_json()) std::abort();
}

void add_report(Commands& commands, const std::function<int(const ReportOptions&)>& report) {
  for (const bool as_json : {false, true}) commands.push_back({report, as_json, as_json});
}

template <class Options>
void add_reports(Commands& commands, int (*report)(const ReportOptions&, const Options&),
                 std::initializer_list<Options> forms) {
  for (const Options& form : forms)
    add_report(commands, [=](const ReportOptions& options) { return report(options, form); });
}

void add_export(Commands& commands, const std::string& format, bool is_json = false) {
  commands.push_back({[=](const ReportOptions& options) {
                        return run_export(options, {format, "-"});
                      },
                      is_json});
}

void add_diff(Commands& commands, DiffKind kind) {
  add_report(commands, [=](const ReportOptions& options) {
    return run_diff(options, {.kind = kind, .old_file = options.files[0], .new_file = options.files[0]});
  });
}

void add_view(Commands& commands) {
  commands.push_back({[](const ReportOptions& options) { return run_view(options, {"-", true, true}); }});
}

void add_for_code(Commands& commands) {
  add_report(commands, run_jit);
  add_report(commands, run_info);
  for (const char* format : {"perf-map", "jitdump"}) add_export(commands, format);
}

void add_for_samples(Commands& commands) {
  add_reports<TopOptions>(commands, run_top, {{}, {.tree = true}, {.lines = true}, {.callers = "."}});
  add_reports<ObjectOptions>(commands, run_allocs, {{}, {.grouping = analysis::Grouping::stack}});
  for (const char* format : {"firefox", "chrome", "speedscope", "cpuprofile"})
    add_export(commands, format, true);
  for (const char* format : {"pprof", "collapsed", "svg"}) add_export(commands, format);
  commands.push_back({[](const ReportOptions& options) { return run_top(options, {}); }, true, true, "1"});
  commands.push_back({[](ReportOptions options) {
    options.files.push_back(options.files[0]);
    return run_top(options, {});
  }});
  add_diff(commands, DiffKind::samples);
  add_diff(commands, DiffKind::allocations);
  add_view(commands);
  add_for_code(commands);
}

void add_for_heaps(Commands& commands) {
  add_reports<HeapOptions>(commands, run_heap, {{}, {.tree = true}, {.strings = true}, {.why = "Item"}});
  add_export(commands, kHeapSnapshotFormat, true);
  add_diff(commands, DiffKind::heap);
  add_view(commands);
}

void add_for_timelines(Commands& commands) {
  add_for_samples(commands);
  add_report(commands, run_markers);
  add_report(commands, run_gc);
}

void add_for_recordings(Commands& commands) {
  add_for_timelines(commands);
  add_reports<CallsOptions>(commands, run_calls, {{}, {.callers = "."}, {.timeline = true}, {.tree = true}});
  add_reports<ObjectOptions>(commands, run_lifetimes,
                             {{}, {.objects = true}, {.leaks = true}, {.waste = true}});
  add_reports<HeapOptions>(commands, run_heap, {{}});
  add_export(commands, kHeapTraceFormat);
  add_diff(commands, DiffKind::calls);
  commands.push_back(
      {[](const ReportOptions& options) { return run_top(options, {}); }, true, true, "inuse_space"});
}

// No fuzzer gets past the checksums, so an input without the file's header is the records of one chunk.
std::string as_recording(std::string_view input) {
  return input.starts_with(format::kFileMagic)
             ? std::string(input)
             : format::file_header() + format::pack_chunk(input, nullptr, 0);
}

std::string as_it_is(std::string_view input) { return std::string(input); }

Target target(const char* name, void (*add)(Commands&), std::string (*content)(std::string_view) = as_it_is) {
  Commands commands;
  add(commands);
  Target result{name};
  for (const Command& command : commands)
    result.uses.emplace_back([=](std::string_view input) { run_on(command, content(input)); });
  return result;
}

}  // namespace

std::vector<Target> report_targets() {
  return {target("recording", add_for_recordings, as_recording),
          target("v8_profile", add_for_samples),
          target("chrome_trace", add_for_timelines),
          target("firefox", add_for_timelines),
          target("speedscope", add_for_samples),
          target("perf_script", add_for_samples),
          target("pprof", add_for_samples),
          target("text", add_for_samples),
          target("jitdump", add_for_code),
          target("v8_heap", add_for_heaps),
          target("gjs_heap", add_for_heaps),
          target("hprof", add_for_heaps),
          target("binary_heap", add_for_heaps)};
}

}  // namespace jitscope::fuzz
