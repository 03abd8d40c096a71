#include "analysis/load/profile_builder.h"

#include <algorithm>

#include "analysis/exact_lifetimes/trace_replay.h"
#include "analysis/load/allocation_replay.h"
#include "analysis/load/call_replay.h"
#include "analysis/load/code_replay.h"
#include "analysis/load/event_replay.h"
#include "analysis/load/perf_map_frames.h"
#include "analysis/load/replay_state.h"
#include "analysis/load/series.h"
#include "analysis/load/stack_resolver.h"
#include "analysis/load/warning_migration.h"
#include "analysis/model/text.h"
#include "format/record_dispatch.h"
#include "format/snapshot_records.h"

namespace jitscope::analysis {
namespace {

using format::RecordType;
using format::StackEnd;
using format::ThreadState;

class Builder final : public format::RecordHandler {
 public:
  explicit Builder(const LoadOptions& options)
      : options_(options),
        symbolizer_([this](const std::string& message) { profile_.add_warning(message); }) {
    profile_.texts.intern("");
  }

  void read(const RecordingFile& file, bool is_one_of_several) {
    events_.start_file(file.name);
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
    code_.name_loads();
    foreign_.finish();
    profile_.quality.unknown_leaves =
        std::count_if(profile_.samples.begin(), profile_.samples.end(), [&](const Sample& sample) {
          return profile_.function_of(profile_.stacks[sample.stack].frame).kind == FunctionKind::unknown;
        });
    calls_.finish([&](const auto& function) {
      return profile_.add_function(symbolizer_.original_function(function, FunctionKind::managed));
    });
    code_.name_history();
    allocations_.finish();
    traces_.finish();
    events_.finish();
    return std::move(profile_);
  }

  Result on_record(uint32_t stream, RecordType type, std::string_view payload) override {
    state_.set_stream(stream);
    using namespace format;
    if (!series_.admits(type) || (type == RecordType::call_events && !options_.timeline))
      return Result::handled;
    if (type == RecordType::warning) return add_warning(payload);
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
    state_.set_stream(stream);
    const bool is_native = (record.head.flags & format::AllocationHead::kNative) != 0;
    const bool is_traced = !is_native && options_.lives != nullptr && traces_.takes(process().id);
    if (!(is_native ? options_.native : options_.allocations) && !is_traced) return;
    ThreadReplay& replay = thread(record.site.head.tid);
    StackId stack = stacks_.resolve(record.site, process(), replay);
    if (stack == kEmptyStack) stack = stacks_.marker("[unknown]");
    if (!is_traced || traced_objects_++ < options_.traced_allocations)
      allocations_.add(record, time, replay.id, stack, series_.is_in_checkpoint());
    if (!is_traced) return;
    const uint32_t type = allocations_.type_of(record.type);
    traces_.add(process().id, record.head.id,
                {type, time, allocations_.cut(stack, type, !profile_.loads.empty()), replay.id,
                 allocations_.heap_of(process().id, record.head.heap),
                 (record.head.flags & format::AllocationHead::kInNursery) != 0});
  }

  void on_damage(bool lost_code) override { state_.forget_open_events(lost_code); }

 private:
  template <class Resolve>
  void add_sample(uint32_t stream, const format::SampleHead& head, Resolve resolve) {
    if (series_.is_repeating()) return;
    state_.set_stream(stream);
    ProcessReplay& owner = process();
    ThreadReplay& replay = state_.thread_of(owner, head.tid);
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

  Result add_warning(std::string_view payload) {
    const std::optional<format::Warning> warning = read_warning(payload);
    if (!warning) return Result::malformed;
    profile_.add_warning(std::string(warning->message));
    // Stream 0 is no process. A process without a runtime reports no events yet, but may load one later.
    if (warning->unrecorded != 0 && state_.stream() != 0 && process().has_agent)
      profile_.processes[process().id].unrecorded |= warning->unrecorded;
    return Result::handled;
  }

  void on(format::Session record) { profile_.session = std::move(record); }
  void on(const format::End& record) { since_start(record.time); }
  void on(format::Process record) {
    process().set_has_agent(record.runtime != format::kNoRuntime);
    for (auto& [tid, replay] : process().threads) replay.last_stacks.clear();
    profile_.processes[process().id].identity = std::move(record);
  }
  void on(const format::ProcessEnd& record) {
    profile_.processes[process().id].end = record;
    if (record.goes_on) return;
    traces_.finish(process().id);
    state_.end_process();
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
  void on(const format::NativeSampling& record) {
    Process& sampled = profile_.processes[process().id];
    sampled.samples_malloc = true;
    if (!record.is_on) sampled.paused_malloc = true;
    if (options_.native) allocations_.add(process().id, record, since_start(record.time));
  }
  void on(const format::ResidentSize& record) {
    profile_.processes[process().id].resident.push_back({since_start(record.time), record.bytes});
  }
  void on(const format::ObjectTyped& record) {
    allocations_.add(process().id, record);
    if (!traces_.takes(process().id)) return;
    const uint32_t type = allocations_.type_of(record.type);
    traces_.retype(process().id, record.id, type,
                   [&](StackId stack) { return allocations_.cut(stack, type, !profile_.loads.empty()); });
  }
  void on(const format::ObjectEvents& record) {
    allocations_.add(process().id, record, since_start(record.time));
    traces_.add(process().id, record, since_start(record.time));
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

  void on(const format::CodeAdded& record) { code_.add(record); }
  void on(const format::Label& record) { code_.add(record); }
  void on(const format::CodeMoved& record) { code_.add(record); }
  void on(const format::Deopt& record) { code_.add(record); }

  void on(const format::GcBegin& record) { events_.add(record); }
  void on(const format::GcEnd& record) { events_.add(record); }
  void on(const format::LoopTurn& record) { events_.add(record); }
  void on(const format::Marker& record) { events_.add(record); }
  void on(const format::SnapshotBegin& record) { events_.add(record); }
  void on(const format::SnapshotData& record) { events_.add(record); }
  void on(const format::SnapshotEnd& record) { events_.add(record); }

  ProcessReplay& process() { return state_.process(); }
  ThreadReplay& thread(uint32_t tid) { return state_.thread(tid); }
  Nanos since_start(Nanos time) { return state_.since_start(time); }

  LoadOptions options_;
  Profile profile_;
  ReplayState state_{profile_};
  CallReplay calls_{profile_};
  AllocationReplay allocations_{profile_};
  size_t traced_objects_ = 0;
  TraceReplay traces_{profile_, options_.lives, [this] { return unknown_birth(); }};
  PerfMapFrames foreign_{profile_};
  Series series_{profile_};
  symbols::Symbolizer symbolizer_;
  StackResolver stacks_{profile_, symbolizer_, foreign_};
  CodeReplay code_{profile_, state_, series_, symbolizer_, options_.code_history};
  EventReplay events_{profile_, state_};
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
