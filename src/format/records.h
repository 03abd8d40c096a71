#pragma once

// The records that describe the session, processes, samples, code, collections, markers and symbols.
// record_types.h has their numbers, and docs/format.md is the specification. The order of released fields
// never changes.
//
// A string_view in a record borrows from the payload that it was decoded from.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "format/encoding.h"
#include "format/record_types.h"

namespace jitscope::format {

// ---- The recording ----

struct Tag {
  std::string key;
  std::string value;
  JITSCOPE_FIELDS(key, value)
};

struct Session {
  Nanos time = 0;
  Nanos unix_time = 0;
  uint32_t hz = 0;
  bool wall = false;
  std::string version;
  std::vector<std::string> command;
  std::vector<Tag> labels;
  JITSCOPE_FIELDS(time, unix_time, hz, wall, version, command, labels)
};

// Says that the file is one of a series. The records up to CheckpointEnd repeat the state from earlier files
// that this one needs.
struct Checkpoint {
  uint64_t series = 0;
  uint64_t part = 0;  // From 1.
  JITSCOPE_FIELDS(series, part)
};

struct CheckpointEnd {
  Nanos time = 0;
  JITSCOPE_FIELDS(time)
};

// The records that follow belong to this process image; 0 is the recording itself.
struct Stream {
  uint32_t id = 0;
  JITSCOPE_FIELDS(id)
};

struct End {
  Nanos time = 0;
  JITSCOPE_FIELDS(time)
};

struct Warning {
  std::string_view message;
  uint32_t unrecorded = 0;  // What the process cannot report, as JITSCOPE_UNRECORDED_* bits.
  JITSCOPE_FIELDS(message, unrecorded)
};

// ---- Processes and threads ----

// The runtime of a process that has no agent.
constexpr std::string_view kNoRuntime = "native";

struct Process {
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
  Nanos time = 0;
  Ending ending = Ending::cut;
  uint32_t signal = 0;
  Nanos cpu_time = 0;    // Used by the program while sampling was on.
  bool goes_on = false;  // The process continues in the next file of the series.
  uint32_t status = 0;   // That it exited with; also 0 if unknown.
  JITSCOPE_FIELDS(time, ending, signal, cpu_time, goes_on, status)
};

struct Counter {
  std::string name;
  uint64_t produced = 0;
  uint64_t written = 0;
  uint64_t lost = 0;
  JITSCOPE_FIELDS(name, produced, written, lost)
};

// Running totals. A later record of the stream replaces an earlier one.
struct Counters {
  std::vector<Counter> counters;
  JITSCOPE_FIELDS(counters)
};

enum class ThreadEvent : uint32_t { system_name = 0, runtime_name = 1, ended = 2 };

struct Thread {
  Nanos time = 0;
  uint32_t tid = 0;
  ThreadEvent event = ThreadEvent::system_name;
  std::string_view name;
  JITSCOPE_FIELDS(time, tid, event, name)
};

// ---- Samples ----

enum class Sampler : uint32_t { off = 0, perf_event = 1, cpu_timer = 2 };

struct Sampling {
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
  SampleHead head;
  std::string_view frames;  // 64-bit addresses, innermost first.
  JITSCOPE_FIELDS(head, frames)
};

// ---- Code ----

struct Module {
  Address start = 0;
  uint64_t size = 0;
  Address bias = 0;  // Run-time address minus address in the file.
  std::string_view path;
  std::string_view build_id;
  JITSCOPE_FIELDS(start, size, bias, path, build_id)
};

// A module that the host described through the C API. It overrides Module records for the same addresses.
struct Binary {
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
  Nanos time = 0;
  Address from = 0;
  Address to = 0;
  uint64_t size = 0;
  JITSCOPE_FIELDS(time, from, to, size)
};

struct CodeRemoved {
  Nanos time = 0;
  Address start = 0;
  uint64_t size = 0;
  JITSCOPE_FIELDS(time, start, size)
};

enum class ForeignSource : uint32_t { perf_map = 0, jitdump = 1 };

// Code from a perf map or a jitdump that the process wrote. It may come long after the samples that it names.
struct ForeignCode {
  ForeignSource source = ForeignSource::perf_map;
  Nanos time = 0;  // 0 if unknown.
  Address start = 0;
  uint64_t size = 0;
  std::string name;
  std::string file;
  std::string positions;
  JITSCOPE_FIELDS(source, time, start, size, name, file, positions)
};

// A live object's allocation stack can refer to code that has been freed. A checkpoint puts such code at
// addresses from here up.
constexpr Address kRetiredCode = Address{1} << 62;

// No code has an address with this bit.
constexpr Address kLabelBit = Address{1} << 63;

// Describes a frame that has no code address, and assigns it a made-up one for use in samples. The record may
// be repeated, but its content never changes.
struct Label {
  Nanos time = 0;
  uint32_t tid = 0;
  Address address = 0;
  CodeKind kind = CodeKind::function;
  bool inlined = false;
  bool compiled = false;
  std::string_view tier;
  Function function;
  uint32_t line = 0;  // That the frame is executing.
  JITSCOPE_FIELDS(time, tid, address, kind, inlined, compiled, tier, function, line)
};

enum class DeoptKind : uint32_t { eager = 0, lazy = 1, tier_up = 2 };

struct Deopt {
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
  Nanos time = 0;
  uint32_t tid = 0;
  std::string_view kind;
  std::string_view reason;
  JITSCOPE_FIELDS(time, tid, kind, reason)
};

struct GcEnd {
  Nanos time = 0;
  uint32_t tid = 0;
  std::string_view reason;  // If not empty, it replaces GcBegin's.
  std::string_view kind;    // Likewise.
  JITSCOPE_FIELDS(time, tid, reason, kind)
};

// ---- Markers ----

enum class MarkerPhase : uint32_t { moment = 0, begin = 1, end = 2 };

struct Marker {
  Nanos time = 0;
  uint32_t tid = 0;
  MarkerPhase phase = MarkerPhase::moment;
  uint32_t depth = 0;  // How many spans are open around it.
  std::string_view name;
  std::string_view detail;
  JITSCOPE_FIELDS(time, tid, phase, depth, name, detail)
};

// What an event loop did between two polls. It ended at `time`.
struct LoopTurn {
  Nanos time = 0;
  uint32_t tid = 0;
  Nanos duration = 0;
  JITSCOPE_FIELDS(time, tid, duration)
};

// ---- Symbols ----

enum class SymbolActivity : uint32_t { none = 0, gc = 1, compile = 2, sdk = 3, profiler = 4 };

struct SymbolRule {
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

// The names of an address range in a binary. Without frames, the range has no name.
struct NativeSymbol {
  std::string path;
  std::string build_id;
  Address start = 0;  // In the file's own addresses.
  uint64_t size = 0;
  std::vector<NativeFrame> frames;  // Outermost first.
  JITSCOPE_FIELDS(path, build_id, start, size, frames)
};

// One piece of a URL; a data: URL can be larger than a ring.
struct SourceMapUrl {
  std::string_view file;
  uint64_t offset = 0;
  uint64_t total_size = 0;
  std::string_view piece;
  JITSCOPE_FIELDS(file, offset, total_size, piece)
};

// Functions of `file` added from here on use source map `map`; 0 is none.
struct SourceMapLink {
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
  uint32_t id = 0;
  std::vector<SourceMapSection> sections;
  JITSCOPE_FIELDS(id, sections)
};

}  // namespace jitscope::format
