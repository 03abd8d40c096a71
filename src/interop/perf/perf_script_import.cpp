// The text of `perf script`. A sample is a header line, with its frame on that line or its call chain below.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "analysis/model/text.h"
#include "base/error.h"
#include "interop/input/importers.h"
#include "interop/perf/perf_script_lines.h"
#include "symbols/source_map_file.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

enum class PerfForm { none, timed, untimed, bare };

PerfForm perf_form_of(std::string_view text) {
  constexpr size_t kSearched = 1 << 20;  // --header can be long.
  constexpr size_t kMostLines = 20;
  static const RE2 kUsualTime(R"(\d\.\d{6}(\d{3})?:)", RE2::Latin1);
  static const RE2 kChain(R"((?m)^\t {4,}[0-9a-f]+ \S.*\n\t {4,}[0-9a-f]+ )", RE2::Latin1);
  PerfForm form = PerfForm::none;
  size_t lines = 0;
  bool is_below_header = false;
  for_each_line(text.substr(0, kSearched), [&](std::string_view line, size_t /*number*/) {
    if (form != PerfForm::none || ++lines > kMostLines) return;
    const auto timed = parse_perf_header(line, true);
    if (timed && (!timed->command.empty() || !timed->event.empty()) && RE2::PartialMatch(line, kUsualTime))
      form = PerfForm::timed;
    const auto untimed = parse_perf_header(line, false);
    const auto frame = parse_perf_frame(is_below_header || !untimed ? line : untimed->rest);
    if ((is_below_header || untimed) && frame && !frame->binary.empty() && !timed) form = PerfForm::untimed;
    is_below_header = untimed.has_value();
  });
  return form == PerfForm::none && RE2::PartialMatch(text.substr(0, 4096), kChain) ? PerfForm::bare : form;
}

// V8 gives each tier of a function a symbol of its own, as in "JS:*parse /app.js:12:3".
Function generated_function(std::string_view symbol) {
  static const RE2 kScript(R"((?:JS|LazyCompile|Function|Script|Eval|InterpretedFunction):[~^+*]?'?)"
                           R"((.*?) ((?:file://)?/.*?|\S*?)(?::(\d{1,9}))(?::(\d{1,9}))?)",
                           RE2::Latin1);
  Function function{.kind = FunctionKind::managed};
  std::string column;
  if (RE2::FullMatch(symbol, kScript, &function.name, &function.file, &function.line, &column)) {
    if (function.name.empty()) function.name = "(anonymous)";
    if (function.file.starts_with("file://")) function.file = symbols::path_of_file_url(function.file);
    if (!column.empty()) function.column = std::stoul(column);
    return function;
  }
  const bool is_engines =
      symbol.starts_with("Builtin:") || symbol.starts_with("BytecodeHandler:") || symbol.starts_with("Stub:");
  return {.name = std::string(symbol), .kind = is_engines ? FunctionKind::runtime : FunctionKind::managed};
}

Function function_of(const PerfFrame& frame) {
  static const RE2 kGenerated(R"((^|/)(perf-\d+\.map|jitted-\d+-\d+\.so)$|^\[JIT\] )", RE2::Latin1);
  const std::string binary(frame.binary);
  const bool is_generated =
      binary.empty() ? frame.symbol.starts_with("JS:") : RE2::PartialMatch(binary, kGenerated);
  // The name of such a file has a pid, which would keep two runs from being compared.
  if (frame.symbol.empty() || frame.symbol == "[unknown]") return unknown_in(is_generated ? "" : binary);
  return is_generated
             ? generated_function(frame.symbol)
             : Function{.name = std::string(frame.symbol), .file = binary, .kind = FunctionKind::native};
}

class PerfScriptReader {
 public:
  PerfScriptReader(const Import& import, std::string_view text) : import_(import), text_(text) {}

  Profile read() {
    const PerfForm form = perf_form_of(text_);
    if (form == PerfForm::bare)
      throw Error(
          import_.name +
          " has the call chains of `perf script`, but neither times nor events; run `perf script -F +pid`");
    profile_.has_times = form == PerfForm::timed;
    size_t last_line = 0;
    for_each_line(text_, [&](std::string_view line, size_t number) {
      if (number > std::exchange(last_line, number) + 1 && !chain_.empty()) end_sample();
      const bool may_be_cut = line.end() == trimmed(text_).end() && !line.ends_with(')') && !samples_.empty();
      if (may_be_cut) {
        if (!parse_perf_header(line, profile_.has_times)) header_.reset();
        note_cut(import_, profile_, fmt::format("line {} has no end, so its sample is left out", number));
      } else if (!read_line(line)) {
        skipped_.add(number);
      }
    });
    end_sample();
    report_skipped(profile_, import_.name, skipped_, samples_.size(), "a sample or a frame");
    if (samples_.empty()) throw Error(import_.name + " is the output of `perf script`, and has no samples");
    choose_event();
    finish_import(import_, profile_);
    return std::move(profile_);
  }

 private:
  struct PerfSample {
    Sample sample;
    uint32_t event;
  };

  struct Event {
    std::string name;
    bool has_periods;
  };

  bool read_line(std::string_view line) {
    if (!frames_.contains(line)) {
      if (auto header = parse_perf_header(line, profile_.has_times)) {
        end_sample();
        header_ = header;
        return true;
      }
    }
    if (line.starts_with("PERF_RECORD_")) return true;
    if (!header_) return false;
    const std::optional<FrameId> frame = frame_of(line);
    if (frame) chain_.push_back(*frame);
    return frame || read_source_line(line);
  }

  std::optional<FrameId> frame_of(std::string_view line) {
    if (const auto known = frames_.find(line); known != frames_.end()) return known->second;
    const std::optional<PerfFrame> frame = parse_perf_frame(line);
    if (!frame) return std::nullopt;
    return frames_[line] =
               profile_.add_frame({.function = function_of(*frame), .inlined = frame->is_inlined});
  }

  // -F +srcline puts "file:line" below each frame, or "binary[address]" if it has none.
  bool read_source_line(std::string_view line) {
    static const RE2 kPlace(R"((\S*):(\d{1,9})(?: \(inlined\))?)", RE2::Latin1);
    std::string file;
    uint32_t number = 0;
    if (!RE2::FullMatch(line, kPlace, &file, &number)) return line.ends_with(']');
    if (chain_.empty()) add_frame_of_header();
    Frame frame = profile_.frames[chain_.back()];
    frame.file = profile_.add_text(file);
    frame.line = number;
    frame.inlined = frame.inlined || line.ends_with(')');
    if (number != 0) chain_.back() = profile_.frames.intern(frame);
    return true;
  }

  void add_frame_of_header() {
    static const RE2 kAfterData(R"(\s([0-9a-f]{6,16} \S.* \(.*\))$)", RE2::Latin1);
    std::optional<FrameId> frame = frame_of(header_->rest);
    if (re2::StringPiece text; !frame && RE2::PartialMatch(header_->rest, kAfterData, &text))
      frame = frame_of({text.data(), text.size()});
    chain_.push_back(frame ? *frame : profile_.add_frame({unknown_in("")}));
  }

  // A process is named after its main thread, and after an exec that has a new name.
  ThreadId thread_of(const PerfHeader& header) {
    const ThreadId id =
        threads_.of(header.pid, header.tid, header.command, header.pid != 0 ? header.command : "");
    const Thread& thread = profile_.threads[id];
    if (header.pid != 0 && header.pid == header.tid)
      profile_.processes[thread.process].identity.command[0] = thread.name;
    return id;
  }

  void end_sample() {
    if (header_ && !header_->event.starts_with("PERF_RECORD_") &&
        !header_->rest.starts_with("PERF_RECORD_")) {
      if (chain_.empty()) add_frame_of_header();
      StackId stack = kEmptyStack;
      for (const FrameId frame : std::views::reverse(chain_)) stack = profile_.stacks.push(stack, frame);
      const auto [event, is_new] = event_ids_.try_emplace(header_->event, events_.size());
      if (is_new)
        events_.push_back(
            {valid_utf8(header_->event.empty() ? "period" : header_->event), header_->period.has_value()});
      const Sample sample{header_->time.value_or(0), header_->period.value_or(1), stack, thread_of(*header_),
                          Activity::running};
      samples_.push_back({sample, event->second});
    }
    header_.reset();
    chain_.clear();
  }

  // As in `perf report`, each event is a profile of its own, and a sample weighs its period.
  void choose_event() {
    std::vector<std::string> names;
    names.reserve(events_.size() + 1);
    for (const Event& event : events_) names.push_back(event.name);
    const auto is_clock = [](const std::string& name) {
      return name.starts_with("cpu-clock") || name.starts_with("task-clock");
    };
    const auto is_of_cpu = [&](const std::string& name) {
      return is_clock(name) || name.find("cycles") != std::string::npos;
    };
    const size_t usual = (std::ranges::find_if(names, is_of_cpu) - names.begin()) % names.size();
    names.emplace_back("samples");  // Of the usual event.
    const size_t index = choose_index(import_, names, usual);
    const bool has_periods = index < events_.size() && events_[index].has_periods;
    const std::string& name = names[index];
    const bool is_time = has_periods && is_clock(name);
    profile_.measure = {has_periods || events_.size() > 1 ? name : "samples",
                        std::string(is_time ? Measure::kTime : Measure::kCount)};
    if (events_.size() > 1) mention_other_measures(import_, profile_, std::span(names).first(events_.size()));

    const Nanos start =
        std::ranges::min(samples_, {}, [](const PerfSample& each) { return each.sample.time; }).sample.time;
    for (auto& [sample, event] : samples_) {
      sample.time -= start;
      profile_.duration = std::max(profile_.duration, sample.time);
      if (!has_periods) sample.weight = 1;
      if (event == (index < events_.size() ? index : usual)) profile_.samples.push_back(sample);
    }
    sort_by_time(profile_.samples);
  }

  const Import& import_;
  std::string_view text_;
  Profile profile_ = start_import(import_, "perf script");
  ImportedThreads threads_{profile_};
  std::unordered_map<std::string_view, FrameId> frames_;  // By line.
  std::map<std::string_view, uint32_t> event_ids_;
  std::vector<Event> events_;
  std::vector<PerfSample> samples_;
  std::optional<PerfHeader> header_;  // Of the sample that is being read.
  std::vector<FrameId> chain_;        // Its frames, from the innermost.
  LineVote skipped_;
};

}  // namespace

bool is_perf_script(std::string_view text) { return perf_form_of(text) != PerfForm::none; }

Profile import_perf_script(const Import& import, std::string_view text) {
  return PerfScriptReader(import, text).read();
}

}  // namespace jitscope::interop
