#pragma once

// The records of a recording, but for those of calls, allocations and snapshots. docs/format.md is the
// specification; released numbers and field orders never change.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "format/encoding.h"

namespace jitscope::format {

enum class RecordType : uint32_t {
  session = 1,
  stream = 2,
  end = 3,
  warning = 4,
  process = 5,
  process_end = 6,
  counters = 7,
  thread = 8,
  sampling = 9,
  sample = 10,
  module = 11,
  code_added = 12,
  code_moved = 13,
  code_removed = 14,
  deopt = 15,
  gc_begin = 16,
  gc_end = 17,
  symbol_rule = 18,
  native_symbol = 19,
  source_map_link = 20,
  source_map = 21,
  marker = 22,
  call_tracing = 23,
  call_function = 24,
  calls = 25,
  call_events = 26,
  binary = 27,
  label = 28,
  allocation_sampling = 29,
  allocation = 30,
  object_typed = 31,
  object_events = 32,
  heap_collected = 33,
  marking_started = 34,
  snapshot_begin = 35,
  snapshot_data = 36,
  snapshot_end = 37,
  trace_begin = 38,
  trace_events = 39,
  not_traced = 40,
  call_glob = 41,
  checkpoint = 42,
  checkpoint_end = 43,
  foreign_code = 44,
  sample_block = 45,
  // These pass through a ring but are rewritten on their way to the file.
  raw_sample = 100,
  source_map_url = 101,
  raw_allocation = 102,
};

// Whether a sample's names can depend on having seen this record.
constexpr bool changes_code(RecordType type) {
  return (type >= RecordType::module && type <= RecordType::code_removed) || type == RecordType::binary;
}

// ---- The recording ----

struct Tag {
  std::string key;
  std::string value;
  JITSCOPE_FIELDS(key, value)
};

struct Session {
  static constexpr RecordType kType = RecordType::session;
  Nanos time = 0;
  Nanos unix_time = 0;
  uint32_t hz = 0;
  bool wall = false;
  std::string version;
  std::vector<std::string> command;
  std::vector<Tag> labels;
  JITSCOPE_FIELDS(time, unix_time, hz, wall, version, command, labels)
};

// The file is one of a series. The records up to CheckpointEnd repeat what it needs of the files before it.
struct Checkpoint {
  static constexpr RecordType kType = RecordType::checkpoint;
  uint64_t series = 0;
  uint64_t part = 0;  // From 1.
  JITSCOPE_FIELDS(series, part)
};

struct CheckpointEnd {
  static constexpr RecordType kType = RecordType::checkpoint_end;
  Nanos time = 0;
  JITSCOPE_FIELDS(time)
};

// The records that follow belong to this process image; 0 is the recording itself.
struct Stream {
  static constexpr RecordType kType = RecordType::stream;
  uint32_t id = 0;
  JITSCOPE_FIELDS(id)
};

struct End {
  static constexpr RecordType kType = RecordType::end;
  Nanos time = 0;
  JITSCOPE_FIELDS(time)
};

struct Warning {
  static constexpr RecordType kType = RecordType::warning;
  std::string_view message;
  uint32_t unrecorded = 0;  // What the process cannot report, as JITSCOPE_UNRECORDED_* bits.
  JITSCOPE_FIELDS(message, unrecorded)
};

// ---- Processes and threads ----

// The runtime of a process that has no agent.
constexpr std::string_view kNoRuntime = "native";

struct Process {
  static constexpr RecordType kType = RecordType::process;
  Nanos time = 0;
  uint32_t pid = 0;
  uint32_t parent_pid = 0;
  std::string runtime;
  std::string version;
  std::vector<std::string> command;
  JITSCOPE_FIELDS(time, pid, parent_pid, runtime, version, command)
};

enum class Ending : uint32_t {
  cut = 0,          // Gone for an unknown reason, or its ring was overwritten.
  exited = 1,       // Called exit or _exit.
  interrupted = 2,  // Ended by SIGINT, SIGTERM, SIGHUP or SIGPIPE.
  killed = 3,       // Ended by any other signal.
  replaced = 4,     // Called exec.
  running = 5,      // Outlived the recording.
};

constexpr bool is_complete(Ending ending) { return ending != Ending::cut && ending != Ending::killed; }

struct ProcessEnd {
  static constexpr RecordType kType = RecordType::process_end;
  Nanos time = 0;
  Ending ending = Ending::cut;
  uint32_t signal = 0;
  Nanos cpu_time = 0;    // Used by the program while sampling was on.
  bool goes_on = false;  // In the next file of the series.
  JITSCOPE_FIELDS(time, ending, signal, cpu_time, goes_on)
};

struct Counter {
  std::string name;
  uint64_t produced = 0;
  uint64_t written = 0;
  uint64_t lost = 0;
  JITSCOPE_FIELDS(name, produced, written, lost)
};

// Totals so far; the last record of a stream stands.
struct Counters {
  static constexpr RecordType kType = RecordType::counters;
  std::vector<Counter> counters;
  JITSCOPE_FIELDS(counters)
};

enum class ThreadEvent : uint32_t { system_name = 0, runtime_name = 1, ended = 2 };

struct Thread {
  static constexpr RecordType kType = RecordType::thread;
  Nanos time = 0;
  uint32_t tid = 0;
  ThreadEvent event = ThreadEvent::system_name;
  std::string_view name;
  JITSCOPE_FIELDS(time, tid, event, name)
};

// ---- Samples ----

enum class Sampler : uint32_t { off = 0, perf_event = 1, cpu_timer = 2 };

struct Sampling {
  static constexpr RecordType kType = RecordType::sampling;
  Nanos time = 0;
  Sampler sampler = Sampler::off;
  JITSCOPE_FIELDS(time, sampler)
};

enum class StackEnd : uint32_t { root = 0, truncated = 1, broken = 2 };

enum class ThreadState : uint32_t {
  running = 0,
  waiting = 1,
  still_waiting = 2,  // No frames: the stack of the thread's last `waiting` sample.
  runnable = 3,       // No frames: ready to run, but without a CPU.
};

// Times and weights that are multiples of this take the least room.
constexpr Nanos kSampleResolution = 1000;

struct SampleHead {
  Nanos time = 0;
  uint32_t tid = 0;
  Nanos weight = 0;
  ThreadState state = ThreadState::running;
  StackEnd end = StackEnd::root;
  JITSCOPE_FIELDS(time, tid, weight, state, end)
  bool operator==(const SampleHead&) const = default;
};

// Stored in a SampleBlock.
struct Sample {
  SampleHead head;
  std::vector<Address> frames;  // Outermost first. Each lies inside its instruction.
};

struct RawSample {
  static constexpr RecordType kType = RecordType::raw_sample;
  SampleHead head;
  std::string_view frames;  // 64-bit addresses, innermost first.
  JITSCOPE_FIELDS(head, frames)
};

// ---- Code ----

struct Module {
  static constexpr RecordType kType = RecordType::module;
  Address start = 0;
  uint64_t size = 0;
  Address bias = 0;  // Run-time address minus address in the file.
  std::string_view path;
  std::string_view build_id;
  JITSCOPE_FIELDS(start, size, bias, path, build_id)
};

// A module as the host described it. Module records for its addresses add nothing.
struct Binary {
  static constexpr RecordType kType = RecordType::binary;
  Address start = 0;
  uint64_t size = 0;
  Address bias = 0;
  std::string path;
  std::string build_id;
  uint64_t file_offset = 0;
  std::string name;
  std::string symbol_file;
  std::string tier;
  JITSCOPE_FIELDS(start, size, bias, path, build_id, file_offset, name, symbol_file, tier)
};

enum class CodeKind : uint32_t { function = 0, stub = 1, dispatch = 2, trampoline = 3, unknown = 4 };

struct Function {
  std::string_view name;
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
  JITSCOPE_FIELDS(name, file, line, column)
};

struct InlinedCall {
  Function callee;
  Address callee_code = 0;
  uint32_t caller = 0;
  uint32_t line = 0;
  uint32_t column = 0;
  JITSCOPE_FIELDS(callee, callee_code, caller, line, column)
};

struct CodeAdded {
  static constexpr RecordType kType = RecordType::code_added;
  Nanos time = 0;
  uint32_t tid = 0;
  Address start = 0;
  uint64_t size = 0;
  CodeKind kind = CodeKind::function;
  bool existing = false;
  bool in_module = false;
  std::string_view tier;
  Function function;
  std::vector<InlinedCall> inlined_calls;
  std::string_view positions;  // See position_table.h.
  JITSCOPE_FIELDS(time, tid, start, size, kind, existing, in_module, tier, function, inlined_calls, positions)
};

struct CodeMoved {
  static constexpr RecordType kType = RecordType::code_moved;
  Nanos time = 0;
  Address from = 0;
  Address to = 0;
  uint64_t size = 0;
  JITSCOPE_FIELDS(time, from, to, size)
};

struct CodeRemoved {
  static constexpr RecordType kType = RecordType::code_removed;
  Nanos time = 0;
  Address start = 0;
  uint64_t size = 0;
  JITSCOPE_FIELDS(time, start, size)
};

enum class ForeignSource : uint32_t { perf_map = 0, jitdump = 1 };

// From a file that the process wrote for perf. It may come long after the samples that it names.
struct ForeignCode {
  static constexpr RecordType kType = RecordType::foreign_code;
  ForeignSource source = ForeignSource::perf_map;
  Nanos time = 0;  // 0 if unknown.
  Address start = 0;
  uint64_t size = 0;
  std::string name;
  std::string file;
  std::string positions;
  JITSCOPE_FIELDS(source, time, start, size, name, file, positions)
};

// From here up, a checkpoint puts code that is gone, but that allocated an object that is not.
constexpr Address kRetiredCode = Address{1} << 62;

// No code has an address with this bit.
constexpr Address kLabelBit = Address{1} << 63;

// Gives a frame without an address one to appear under in samples. It may be repeated, and never changes.
struct Label {
  static constexpr RecordType kType = RecordType::label;
  Nanos time = 0;
  uint32_t tid = 0;
  Address address = 0;
  CodeKind kind = CodeKind::function;
  bool inlined = false;
  bool compiled = false;
  std::string_view tier;
  Function function;
  JITSCOPE_FIELDS(time, tid, address, kind, inlined, compiled, tier, function)
};

enum class DeoptKind : uint32_t { eager = 0, lazy = 1, tier_up = 2 };

struct Deopt {
  static constexpr RecordType kType = RecordType::deopt;
  Nanos time = 0;
  uint32_t tid = 0;
  Address address = 0;
  DeoptKind kind = DeoptKind::eager;
  std::string_view reason;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t inlined_call = 0;
  Function function;  // If it has a name, it stands for the code at `address`.
  std::string_view tier;
  std::string_view file;
  JITSCOPE_FIELDS(time, tid, address, kind, reason, line, column, inlined_call, function, tier, file)
};

// ---- Collections ----

struct GcBegin {
  static constexpr RecordType kType = RecordType::gc_begin;
  Nanos time = 0;
  uint32_t tid = 0;
  std::string_view kind;
  std::string_view reason;
  JITSCOPE_FIELDS(time, tid, kind, reason)
};

struct GcEnd {
  static constexpr RecordType kType = RecordType::gc_end;
  Nanos time = 0;
  uint32_t tid = 0;
  std::string_view reason;  // If not empty, it replaces GcBegin's.
  JITSCOPE_FIELDS(time, tid, reason)
};

// ---- Markers ----

enum class MarkerPhase : uint32_t { moment = 0, begin = 1, end = 2 };

struct Marker {
  static constexpr RecordType kType = RecordType::marker;
  Nanos time = 0;
  uint32_t tid = 0;
  MarkerPhase phase = MarkerPhase::moment;
  uint32_t depth = 0;  // How many spans are open around it.
  std::string_view name;
  std::string_view detail;
  JITSCOPE_FIELDS(time, tid, phase, depth, name, detail)
};

// ---- Symbols ----

enum class SymbolActivity : uint32_t { none = 0, gc = 1, compile = 2, sdk = 3, profiler = 4 };

struct SymbolRule {
  static constexpr RecordType kType = RecordType::symbol_rule;
  std::string prefix;
  SymbolActivity activity = SymbolActivity::none;
  std::string advice;
  JITSCOPE_FIELDS(prefix, activity, advice)
};

struct NativeFrame {
  std::string name;
  std::string file;
  uint32_t function_line = 0;
  uint32_t line = 0;
  JITSCOPE_FIELDS(name, file, function_line, line)
};

// What a range of a binary is called. No frames means that it has no name.
struct NativeSymbol {
  static constexpr RecordType kType = RecordType::native_symbol;
  std::string path;
  std::string build_id;
  Address start = 0;  // In the file's own addresses.
  uint64_t size = 0;
  std::vector<NativeFrame> frames;  // Outermost first.
  JITSCOPE_FIELDS(path, build_id, start, size, frames)
};

// One piece of a URL; a data: URL can be larger than a ring.
struct SourceMapUrl {
  static constexpr RecordType kType = RecordType::source_map_url;
  std::string_view file;
  uint64_t offset = 0;
  uint64_t total_size = 0;
  std::string_view piece;
  JITSCOPE_FIELDS(file, offset, total_size, piece)
};

// Functions of `file` added from here on use source map `map`; 0 is none.
struct SourceMapLink {
  static constexpr RecordType kType = RecordType::source_map_link;
  std::string_view file;
  uint32_t map = 0;
  JITSCOPE_FIELDS(file, map)
};

struct SourceMapSection {
  uint32_t line = 0;  // Where the section starts in the generated file, from 0.
  uint32_t column = 0;
  std::vector<std::string> sources;
  std::vector<std::string> names;
  std::string mappings;
  JITSCOPE_FIELDS(line, column, sources, names, mappings)
};

struct SourceMap {
  static constexpr RecordType kType = RecordType::source_map;
  uint32_t id = 0;
  std::vector<SourceMapSection> sections;
  JITSCOPE_FIELDS(id, sections)
};

}  // namespace jitscope::format
