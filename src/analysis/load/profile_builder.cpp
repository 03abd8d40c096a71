// Replays a recording into a Profile.

#include <algorithm>
#include <unordered_map>

#include "analysis/exact_lifetimes/trace_replay.h"
#include "analysis/load/allocation_replay.h"
#include "analysis/load/call_replay.h"
#include "analysis/load/code_history.h"
#include "analysis/load/perf_map_frames.h"
#include "analysis/load/series.h"
#include "analysis/load/stack_resolver.h"
#include "analysis/model/profile.h"
#include "analysis/model/text.h"
#include "format/record_dispatch.h"
#include "format/snapshot_records.h"

namespace jitscope::analysis {
namespace {

using format::RecordType;
using format::StackEnd;
using format::ThreadState;

struct ThreadReplay : StackResolver::Thread {
  ThreadId id = 0;
  bool has_runtime_name = false;
  std::vector<GcPause> open_pauses;
  std::map<uint32_t, size_t> open_spans;  // Indexes of markers, by depth.
  StackId waiting_stack = kEmptyStack;
};

struct ProcessReplay : StackResolver::Process {
  ProcessId id = 0;
  std::set<uint64_t> deoptimized;             // By Code::serial.
  std::map<uint32_t, size_t> open_snapshots;  // Their indexes, by number.
  std::unordered_map<uint32_t, ThreadReplay> threads;
};

class Builder final : public format::RecordHandler {
 public:
  explicit Builder(const LoadOptions& options)
      : options_(options),
        symbolizer_([this](const std::string& message) { profile_.add_warning(message); }) {
    profile_.texts.intern("");
  }

  void read(const RecordingFile& file, bool is_one_of_several) {
    file_ = file.name;
    stacks_.start_file();
    const format::ReadReport report = file.read(*this);
    series_.end_file(report, is_one_of_several ? file.name : "");
    if (!report.ended) on_damage(true);
  }

  Profile finish() {
    series_.finish();
    profile_.measure.name = profile_.session.wall ? "wall" : "cpu";
    for (Process& each : profile_.processes) each.labels = profile_.session.labels;
    // Only now have all source maps arrived.
    std::vector<FunctionId> functions;
    functions.reserve(loaded_.size());
    for (uint32_t i = 0; i < loaded_.size(); ++i) {
      functions.push_back(intern(symbolizer_.original_function(loaded_[i].first, loaded_[i].second)));
    }
    for (CodeLoad& load : profile_.loads) load.function = functions[load.function];
    foreign_.finish();
    profile_.quality.unknown_leaves =
        std::count_if(profile_.samples.begin(), profile_.samples.end(), [&](const Sample& sample) {
          return profile_.function_of(profile_.stacks[sample.stack].frame).kind == FunctionKind::unknown;
        });
    calls_.finish([&](const auto& function) {
      return intern(symbolizer_.original_function(function, FunctionKind::managed));
    });
    history_.finish(
        symbolizer_, [&](const Function& function) { return intern(function); },
        [&](std::string_view value) { return text(value); });
    allocations_.finish();
    traces_.finish();
    std::stable_sort(profile_.pauses.begin(), profile_.pauses.end(),
                     [](const GcPause& a, const GcPause& b) { return a.time < b.time; });
    return std::move(profile_);
  }

  Result on_record(uint32_t stream, RecordType type, std::string_view payload) override {
    stream_ = stream;
    using namespace format;
    if (!series_.admits(type) || (type == RecordType::call_events && !options_.timeline))
      return Result::handled;
    return dispatch_record(
        type, payload,
        [this]<class Record>(Record&& record) -> decltype(this->on(std::forward<Record>(record))) {
          this->on(std::forward<Record>(record));
        });
  }

  void on_sample(uint32_t stream, const format::StoredSample& record) override {
    add_sample(stream, record.head,
               [&](auto& owner, auto& /*thread*/) { return stacks_.resolve(record, owner); });
  }

  void on_version_1_sample(uint32_t stream, const format::Sample& record) override {
    add_sample(stream, record.head,
               [&](auto& owner, auto& thread) { return stacks_.resolve(record, owner, thread); });
  }

  void on_allocation(uint32_t stream, const format::Allocation& record) override {
    if (series_.is_repeating()) return;
    const Nanos time = since_start(record.site.head.time);
    stream_ = stream;
    const bool is_traced = options_.lives != nullptr && traces_.takes(process().id);
    if (!options_.allocations && !is_traced) return;
    ThreadReplay& replay = thread(record.site.head.tid);
    StackId stack = stacks_.resolve(record.site, process(), replay);
    if (stack == kEmptyStack) stack = stacks_.marker("[unknown]");
    if (!is_traced) return allocations_.add(record, time, replay.id, stack, series_.is_in_checkpoint());
    const uint32_t type = allocations_.type_of(record.type);
    traces_.add(process().id, record.head.id,
                {type, time, allocations_.cut(stack, type, !profile_.loads.empty()), replay.id});
  }

  void on_damage(bool lost_code) override {
    for (auto& [stream, process] : processes_) {
      if (lost_code) process.code.forget_generated_code();
      for (auto& [tid, thread] : process.threads) {
        thread.waiting_stack = kEmptyStack;
        thread.open_pauses.clear();
        thread.open_spans.clear();
        process.code.apply(format::GcEnd{.tid = tid});
      }
    }
  }

 private:
  template <class Resolve>
  void add_sample(uint32_t stream, const format::SampleHead& head, Resolve resolve) {
    if (series_.is_repeating()) return;
    stream_ = stream;
    ProcessReplay& owner = process();
    ThreadReplay& replay = thread_of(owner, head.tid);
    if (series_.is_in_checkpoint()) {
      replay.waiting_stack = resolve(owner, replay);
      return;
    }
    Sample sample{since_start(head.time), head.weight, kEmptyStack, replay.id, Activity::waiting};
    if (head.state == ThreadState::runnable) {
      sample.activity = Activity::runnable;
      sample.stack = stacks_.marker("[waiting for a CPU]", FunctionKind::runtime);
    } else if (head.state == ThreadState::still_waiting) {
      sample.stack = replay.waiting_stack;
    } else {
      if (head.end == StackEnd::truncated) ++profile_.quality.truncated;
      if (head.end == StackEnd::broken) ++profile_.quality.broken;
      sample.stack = resolve(owner, replay);
      if (head.state == ThreadState::waiting) replay.waiting_stack = sample.stack;
    }
    if (sample.stack == kEmptyStack) sample.stack = stacks_.marker("[unknown]");
    if (head.state == ThreadState::running) {
      sample.activity = replay.open_pauses.empty() ? Activity::running : Activity::collecting;
      profile_.processes[owner.id].sampled_cpu += head.weight;
    }
    profile_.samples.push_back(sample);
  }

  void on(format::Session record) { profile_.session = std::move(record); }
  void on(const format::End& record) { since_start(record.time); }
  void on(const format::Warning& record) { profile_.add_warning(std::string(record.message)); }
  void on(format::Process record) {
    process().set_has_agent(record.runtime != format::kNoRuntime);
    for (auto& [tid, replay] : process().threads) replay.last_stacks.clear();
    profile_.processes[process().id].identity = std::move(record);
  }
  void on(const format::ProcessEnd& record) {
    profile_.processes[process().id].end = record;
    if (record.goes_on) return;
    traces_.finish(process().id);
    processes_.erase(stream_);
  }
  void on(format::Counters record) { profile_.processes[process().id].counters = std::move(record.counters); }
  void on(format::ForeignCode record) {
    const Nanos time = record.time != 0 ? since_start(record.time) : 0;
    foreign_.add(process().id, std::move(record), time,
                 thread(profile_.processes[process().id].identity.pid).id, series_.is_in_checkpoint());
  }
  void on(const format::Module& record) { process().code.apply(record); }
  void on(const format::Binary& record) { process().code.apply(record); }
  void on(const format::CodeRemoved& record) { process().code.apply(record); }
  void on(const format::SourceMapLink& record) { process().code.apply(record); }
  void on(format::NativeSymbol record) { symbolizer_.add(std::move(record)); }
  void on(format::SourceMap record) { symbolizer_.add(std::move(record)); }

  void on(const format::Sampling& record) {
    if (record.sampler != format::Sampler::off) profile_.samplers.insert(record.sampler);
  }

  void on(const format::SymbolRule& record) { profile_.add_rule(record); }

  void on(const format::Thread& record) {
    if (record.event == format::ThreadEvent::ended) {
      process().threads.erase(record.tid);
      return;
    }
    ThreadReplay& replay = thread(record.tid);
    const bool is_runtime_name = record.event == format::ThreadEvent::runtime_name;
    if (is_runtime_name || !replay.has_runtime_name)
      profile_.threads[replay.id].name = valid_utf8(record.name);
    replay.has_runtime_name = replay.has_runtime_name || is_runtime_name;
  }

  void on(const format::CodeAdded& record) {
    const auto [code, evicted, completed] = process().code.apply(record);
    if (code == nullptr || (series_.is_in_checkpoint() && record.start >= format::kRetiredCode)) return;
    if (completed != 0) return history_.complete(process().id, completed, *code);
    if (options_.code_history)
      history_.add({since_start(record.time), process().id, record.tid, record.start, record.size}, *code);
    profile_.loads.push_back({since_start(record.time), thread(record.tid).id,
                              loaded_.intern({*code->function, symbols::kind_of(*code)}), text(record.tier),
                              record.size, static_cast<uint32_t>(evicted), record.existing});
  }

  void on(const format::Label& record) {
    const symbols::Code* code = process().code.apply(record);
    if (code == nullptr || !record.compiled || record.inlined) return;
    profile_.loads.push_back({.time = since_start(record.time),
                              .thread = thread(record.tid).id,
                              .function = loaded_.intern({*code->function, symbols::kind_of(*code)}),
                              .tier = text(record.tier),
                              .is_inferred = true});
  }

  void on(const format::CodeMoved& record) {
    const auto [known, evicted] = process().code.apply(record);
    const Nanos time = since_start(record.time);
    profile_.moves.push_back({time, process().id, static_cast<uint32_t>(evicted), known});
    const symbols::Code* code =
        known && options_.code_history ? process().code.find(record.to).code : nullptr;
    if (code != nullptr) history_.move({time, process().id, 0, record.to, record.size, record.from}, *code);
  }

  void on(const format::CallTracing& record) { profile_.processes[process().id].tracing = record; }
  void on(const format::CallFunction& record) {
    calls_.name(process().id, record.id, *process().code.make_function(record.function));
  }
  void on(const format::CallGlob& record) { calls_.add(record); }
  void on(const format::NotTraced& record) { calls_.add(record); }
  void on(const format::Calls& record) {
    calls_.add(record, since_start(record.time), thread(record.tid).id);
  }
  void on(const format::CallEvents& record) {
    calls_.add(record, since_start(record.time), thread(record.tid).id);
  }

  void on(const format::AllocationSampling& record) {
    allocations_.add(process().id, record, since_start(record.time));
  }
  void on(const format::ObjectTyped& record) { allocations_.add(process().id, record); }
  void on(const format::ObjectEvents& record) {
    allocations_.add(process().id, record, since_start(record.time));
  }
  void on(const format::MarkingStarted& record) {
    allocations_.add(process().id, record, since_start(record.time));
  }
  void on(const format::HeapCollected& record) {
    allocations_.add(process().id, record, since_start(record.time));
  }

  void on(const format::TraceBegin& record) { traces_.add(process().id, record); }
  void on(const format::TraceEvents& record) { traces_.add(process().id, record); }

  Merlin::Birth unknown_birth() {
    return {profile_.types.intern({.name = "(unknown)"}), 0, stacks_.marker("[unknown]"), thread(0).id};
  }

  void on(const format::SnapshotBegin& record) {
    process().open_snapshots[record.number] = profile_.snapshots.size();
    profile_.snapshots.push_back({since_start(record.time), 0, thread(record.tid).id, stream_, record.number,
                                  0, record.is_secondary, file_});
  }

  void on(const format::SnapshotData& record) {
    const auto open = process().open_snapshots.find(record.number);
    if (open != process().open_snapshots.end()) profile_.snapshots[open->second].size += record.bytes.size();
  }

  void on(const format::SnapshotEnd& record) {
    profile_.processes[process().id].snapshot_cpu += record.cpu_time;
    const auto open = process().open_snapshots.extract(record.number);
    if (open.empty()) return;
    Snapshot& snapshot = profile_.snapshots[open.mapped()];
    snapshot.duration = std::max(since_start(record.time), snapshot.time) - snapshot.time;
    snapshot.failure =
        record.failure.empty() && record.size != snapshot.size ? "a part of it was lost" : record.failure;
  }

  void on(const format::Marker& record) {
    ThreadReplay& replay = thread(record.tid);
    const Nanos time = since_start(record.time);
    auto& open = replay.open_spans;
    if (record.phase != format::MarkerPhase::end) {
      if (record.phase == format::MarkerPhase::begin) open[record.depth] = profile_.markers.size();
      profile_.markers.push_back({time, {}, replay.id, text(record.name), text(record.detail)});
    } else if (const auto span = open.find(record.depth); span != open.end()) {
      UserMarker& marker = profile_.markers[span->second];
      marker.duration = std::max(time, marker.time) - marker.time;
      open.erase(span, open.end());
    }
  }

  void on(const format::Deopt& record) {
    const symbols::Code* code =
        record.function.name.empty() ? process().code.find(record.address).code : nullptr;
    // Code that is thrown away once is left once for each of its frames on the stack.
    const bool is_first = code == nullptr || process().deoptimized.insert(code->serial).second;
    if (!is_first && record.kind == format::DeoptKind::lazy) return;
    const auto named = process().code.make_function(record.function);
    const auto& outer = code != nullptr ? *code->function : *named;
    const auto& inner = code != nullptr ? code->function_of(record.inlined_call) : *named;
    symbols::Frame frame{symbolizer_.original_function(inner, FunctionKind::managed),
                         symbolizer_.original_line(inner, record.line, record.column),
                         code != nullptr ? code->tier : std::string(record.tier), &inner != &outer};
    if (!record.file.empty()) frame.place = {std::string(record.file), record.line};
    profile_.deopts.push_back({since_start(record.time), thread(record.tid).id,
                               intern(symbolizer_.original_function(outer, FunctionKind::managed)),
                               intern(frame), record.kind,
                               text(record.reason.empty() ? "unknown" : record.reason)});
  }

  void on(const format::GcBegin& record) {
    process().code.apply(record);
    ThreadReplay& replay = thread(record.tid);
    const GcPause pause{since_start(record.time), 0, replay.id, text(record.kind), text(record.reason)};
    // A pause does not nest in one of its own kind, so that one's end was lost.
    std::erase_if(replay.open_pauses, [&](const GcPause& open) { return open.kind == pause.kind; });
    replay.open_pauses.push_back(pause);
  }

  void on(const format::GcEnd& record) {
    process().code.apply(record);
    std::vector<GcPause>& open = thread(record.tid).open_pauses;
    if (open.empty()) return;
    GcPause& pause = profile_.pauses.emplace_back(open.back());
    pause.duration = std::max(since_start(record.time), pause.time) - pause.time;
    if (!record.reason.empty()) pause.reason = text(record.reason);
    open.pop_back();
  }

  TextId text(std::string_view value) { return profile_.add_text(value); }
  FunctionId intern(const Function& function) { return profile_.add_function(function); }
  FrameId intern(const symbols::Frame& frame) { return profile_.add_frame(frame); }

  // These also make up the ones whose records were lost.
  ProcessReplay& process() {
    const auto [entry, is_new] = processes_.try_emplace(stream_);
    if (is_new) {
      entry->second.id = static_cast<ProcessId>(profile_.processes.size());
      profile_.processes.emplace_back();
    }
    return entry->second;
  }

  ThreadReplay& thread(uint32_t tid) { return thread_of(process(), tid); }

  ThreadReplay& thread_of(ProcessReplay& owner, uint32_t tid) {
    const auto [entry, is_new] = owner.threads.try_emplace(tid);
    if (is_new) {
      entry->second.id = static_cast<ThreadId>(profile_.threads.size());
      profile_.threads.push_back({owner.id, tid, "thread"});
    }
    return entry->second;
  }

  Nanos since_start(Nanos time) {
    Nanos& start = profile_.session.time;
    if (start == 0) start = time;
    const Nanos elapsed = std::max(time, start) - start;
    profile_.duration = std::max(profile_.duration, elapsed);
    return elapsed;
  }

  LoadOptions options_;
  Profile profile_;
  CallReplay calls_{profile_};
  AllocationReplay allocations_{profile_};
  TraceReplay traces_{profile_, options_.lives, [this] { return unknown_birth(); }};
  CodeHistory history_{profile_};
  PerfMapFrames foreign_{profile_};
  Series series_{profile_};
  std::string file_;
  symbols::Symbolizer symbolizer_;
  StackResolver stacks_{profile_, symbolizer_, foreign_};
  std::map<uint32_t, ProcessReplay> processes_;
  uint32_t stream_ = 0;
  Interner<std::pair<symbols::SourceFunction, FunctionKind>> loaded_;
};

}  // namespace

Profile load_profile(std::span<const RecordingFile> files, const LoadOptions& options) {
  Builder builder(options);
  for (const RecordingFile& file : files) builder.read(file, files.size() > 1);
  return builder.finish();
}

Profile load_profile(std::istream& input, const std::string& name, const LoadOptions& options) {
  const RecordingFile file{name, [&](auto& handler) { return format::read_recording(input, name, handler); }};
  return load_profile({&file, 1}, options);
}

}  // namespace jitscope::analysis
