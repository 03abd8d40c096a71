#pragma once

// The in-memory model that every report and export reads. Times count from the start of the recording. The
// text of functions, frames and threads is valid UTF-8. A Profile owns all of its data, and has no locks.

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/exact_lifetimes/life.h"
#include "analysis/model/stack_table.h"
#include "base/interner.h"
#include "format/allocation_records.h"
#include "format/call_records.h"
#include "format/reader.h"
#include "symbols/symbolizer.h"

namespace jitscope::analysis {

using symbols::Function;
using symbols::FunctionKind;

using TextId = uint32_t;
using FunctionId = uint32_t;
using FrameId = uint32_t;
using ProcessId = uint32_t;  // An index into Profile::processes, not a pid.
using ThreadId = uint32_t;   // Likewise.

struct Frame {
  FunctionId function = 0;
  TextId file = 0;
  uint32_t line = 0;  // The line that is running; 0 if unknown.
  TextId tier = 0;
  bool inlined = false;

  auto operator<=>(const Frame&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct FunctionHash {
  size_t operator()(const Function& function) const {
    const std::hash<std::string> hash;
    return hash(function.name) ^
           MixingHash()(hash(function.file) + (uint64_t{function.column} << 32 | function.line));
  }
};

struct FrameHash {
  size_t operator()(const Frame& frame) const {
    return MixingHash()(uint64_t{frame.function} << 32 | frame.line) + frame.tier;
  }
};

enum class Activity : uint8_t { running, collecting, waiting, runnable };

// What the weights of samples are.
struct Measure {
  static constexpr std::string_view kTime = "ns";
  static constexpr std::string_view kBytes = "bytes";
  static constexpr std::string_view kCount = "count";
  static constexpr uint64_t kFractionScale = 1'000'000;

  std::string name = "cpu";
  std::string unit{kTime};
  uint64_t scale = 1;  // A weight is so many times its amount, so that it can hold a fraction.
  double quantum = 0;  // Where a Sample is the sum of several, the weight of one of those; otherwise 0.

  bool is_time() const { return unit == kTime; }
  double amount(uint64_t weight) const { return static_cast<double>(weight) / static_cast<double>(scale); }
};

struct Sample {
  Nanos time = 0;
  uint64_t weight = 0;
  StackId stack = kEmptyStack;  // Never empty.
  ThreadId thread : 28 = 0;
  Activity activity : 4 = Activity::running;
};

struct ResidentPoint {
  Nanos time = 0;
  uint64_t bytes = 0;
};

struct Process {
  format::Process identity;
  std::optional<format::ProcessEnd> end;
  std::vector<format::Counter> counters;
  Nanos sampled_cpu = 0;
  Nanos snapshot_cpu = 0;  // It is not sampled.
  std::optional<format::CallTracing> tracing;
  std::vector<format::Tag> labels;
  uint32_t unrecorded = 0;  // What the process said it cannot report; see format::Warning.
  std::vector<ResidentPoint> resident;
  bool samples_malloc = false;
  bool paused_malloc = false;  // That sampling was off at some time.
};

struct Thread {
  ProcessId process = 0;
  uint32_t tid = 0;
  std::string name;
};

struct CodeLoad {
  Nanos time = 0;
  ThreadId thread = 0;
  FunctionId function = 0;
  TextId tier = 0;
  uint64_t size = 0;
  uint32_t evicted = 0;
  bool existing = false;
  bool is_inferred = false;  // It was never announced; a sample showed it, at `time`. Its size is unknown.
};

struct CodeMove {
  Nanos time = 0;
  ProcessId process = 0;
  uint32_t evicted = 0;
  bool known = true;  // There was code with that start and size.
};

struct CodeLine {
  uint32_t offset = 0;
  TextId file = 0;
  uint32_t line = 0;
};

// Code was added or moved.
struct CodeChange {
  Nanos time = 0;
  ProcessId process = 0;
  uint32_t tid = 0;  // 0 for a move.
  Address start = 0;
  uint64_t size = 0;
  Address from = 0;    // 0 unless it is a move.
  uint64_t index = 0;  // The same for code and its moves.
  FunctionId function = 0;
  std::vector<CodeLine> lines;  // Empty for a move.
};

struct Deopt {
  Nanos time = 0;
  ThreadId thread = 0;
  FunctionId function = 0;  // Whose code was left.
  FrameId frame = 0;        // Where, which can be in an inlined function.
  format::DeoptKind kind = format::DeoptKind::eager;
  TextId reason = 0;
};

// From a thread's first to its last, no long one is missing.
struct LoopTurn {
  Nanos time = 0;
  Nanos duration = 0;
  ThreadId thread = 0;
};

struct GcPause {
  Nanos time = 0;
  Nanos duration = 0;
  ThreadId thread = 0;
  TextId kind = 0;
  TextId reason = 0;
};

// From jitscope_mark, or a span.
struct UserMarker {
  Nanos time = 0;
  std::optional<Nanos> duration;  // None for a moment, and for a span without an end.
  ThreadId thread = 0;
  TextId name = 0;
  TextId detail = 0;
  bool is_open = false;  // It is a span without an end.
};

// These three hold what a thread did in about the second before `time`.
struct CallCount {
  Nanos time = 0;
  ThreadId thread = 0;
  std::optional<FunctionId> caller;
  FunctionId callee = 0;
  uint64_t calls = 0;
  Nanos self = 0;
  Nanos total = 0;
};

struct CallTotal {
  Nanos time = 0;
  ThreadId thread = 0;
  FunctionId function = 0;
  Nanos total = 0;
};

struct CallDurations {
  Nanos time = 0;
  ThreadId thread = 0;
  FunctionId function = 0;
  Nanos longest = 0;
  std::vector<format::DurationCount> counts;
};

// A function or, without a name, a file.
struct Untraced {
  std::string name;
  std::string file;
  uint32_t line = 0;
  std::string reason;

  auto operator<=>(const Untraced&) const = default;  // NOLINT(modernize-use-nullptr)
};

// One call. Those of a thread are in order, and well nested.
struct CallSlice {
  Nanos time = 0;
  Nanos duration = 0;
  ThreadId thread = 0;
  FunctionId function = 0;
  uint32_t depth = 0;
};

struct ObjectType {
  std::string name;  // The best of the next three.
  std::string class_name;
  std::string descriptive_name;
  std::string type_name;
  format::CoarseType coarse = format::CoarseType::object;

  auto operator<=>(const ObjectType&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Collection {
  Nanos time = 0;
  bool is_full = false;
  Nanos marking_time = 0;  // What was born this long before `time` was not looked at.
};

struct Heap {
  ProcessId process = 0;
  std::vector<Collection> collections;
};

enum class Space : uint8_t { young, old, unknown };

// One sampled object or, in a file of another tool, the sum of several.
struct Allocation {
  static constexpr Nanos kNever = UINT64_MAX;

  uint64_t id = 0;
  Nanos time = 0;
  Nanos died = kNever;
  uint64_t size = 0;
  uint64_t objects = 1;         // That have this size together; 0 if unknown.
  StackId stack = kEmptyStack;  // Never empty; it ends in the function that allocates.
  ThreadId thread = 0;
  uint32_t type = 0;
  uint32_t heap = 0;
  // Indexes of the heap's collections: the first after its birth, and the one that freed it.
  uint32_t first_collection = 0;
  uint32_t last_collection = 0;
  float probability = 1;
  Space space = Space::unknown;  // At birth.
  bool is_promoted = false;
  bool is_carried = false;  // It was born before this file of a series.
  bool is_followed = true;  // Otherwise nothing is known of its death.
  bool is_native = false;   // A block from malloc, which is in no heap; see objects/native_blocks.h.

  // The estimated number and size of all the objects that this sample represents.
  double count() const { return static_cast<double>(objects) / probability; }
  double bytes() const { return static_cast<double>(size) / probability; }

  bool is_alive() const { return died == kNever; }
};

// A time during which a process took allocations.
struct AllocationPeriod {
  ProcessId process = 0;
  Nanos from = 0;
  Nanos to = UINT64_MAX;
  uint64_t interval = 0;  // If 0, objects were chosen with `probability`.
  float probability = 0;
  bool is_native = false;
};

struct Snapshot {
  Nanos time = 0;
  Nanos duration = 0;
  ThreadId thread = 0;
  uint32_t stream = 0;  // These two find its records in `file`.
  uint32_t number = 0;
  uint64_t size = 0;
  bool is_secondary = false;
  std::string file;
  std::string failure = "it was cut off";  // Empty if it is whole.
};

struct StackQuality {
  uint64_t truncated = 0;
  uint64_t broken = 0;
  uint64_t unknown_leaves = 0;
};

struct Profile {
  format::Session session;
  format::ReadReport file;
  std::string imported_from;  // The format of another tool's file, or "".
  uint64_t skipped_lines = 0;
  bool has_times = true;  // Otherwise they are all 0.
  Measure measure;
  Nanos duration = 0;
  Nanos selected_until = UINT64_MAX;
  std::set<format::Sampler> samplers;
  std::vector<std::string> warnings;  // From recording and symbolising; see health.h for all of them.
  std::vector<format::SymbolRule> rules;
  StackQuality quality;

  HashInterner<std::string> texts;
  HashInterner<Function, FunctionHash> functions;
  HashInterner<Frame, FrameHash> frames;
  Interner<ObjectType> types;
  StackTable stacks;

  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Sample> samples;
  std::vector<CodeLoad> loads;
  std::vector<CodeMove> moves;
  std::vector<Deopt> deopts;
  std::vector<GcPause> pauses;
  std::vector<LoopTurn> turns;  // narrow() leaves these alone.
  std::vector<UserMarker> markers;
  std::vector<CallCount> calls;
  std::vector<CallTotal> call_totals;
  std::vector<CallDurations> call_durations;
  std::set<Untraced> untraced;
  std::vector<CallSlice> slices;         // Empty unless LoadOptions asks for it.
  std::vector<CodeChange> code_history;  // Likewise.
  std::vector<Allocation> allocations;   // Likewise.
  std::vector<Allocation> carried;       // Likewise; see Allocation::is_carried.
  std::vector<AllocationPeriod> allocation_periods;
  std::vector<Heap> heaps;
  std::vector<TraceSummary> traces;  // Their events are read only for LoadOptions::lives.
  std::vector<Snapshot> snapshots;
  std::vector<bool> focus;  // By FunctionId; empty if all are.

  // These make the text valid first.
  TextId add_text(std::string_view text);
  FunctionId add_function(const Function& function);
  FrameId add_frame(const symbols::Frame& frame);

  // These ignore duplicates.
  void add_warning(const std::string& message);
  void add_rule(const format::SymbolRule& rule);

  bool is_imported() const { return !imported_from.empty(); }
  bool is_in_focus(FunctionId function) const { return focus.empty() || focus[function]; }

  const Function& function_of(FrameId frame) const { return functions[frames[frame].function]; }
  bool is_managed(FrameId frame) const { return function_of(frame).kind == FunctionKind::managed; }
  uint32_t pid_of(ThreadId thread) const { return processes[threads[thread].process].identity.pid; }

  // When the recording of a process ends.
  Nanos end_of_process(ProcessId process) const {
    const auto& end = processes[process].end;
    return end && end->time > session.time ? end->time - session.time : duration;
  }
  Nanos end_of(ThreadId thread) const { return end_of_process(threads[thread].process); }
};

// Visits all sampled objects, including those from earlier files of a series.
template <class Visit>
void for_each_object(const Profile& profile, Visit visit) {
  for (const Allocation& object : profile.carried) visit(object);
  for (const Allocation& object : profile.allocations) visit(object);
}

}  // namespace jitscope::analysis
