#pragma once

// The table of record types. To add one, add a row here and define its struct; RecordType, kTypeOf and
// dispatch_record all follow from the row. docs/format.md is the specification.

#include <cstdint>

namespace jitscope::format {

// The columns are the number in the file, the name, the struct, and the Origin. A released number never
// changes. Types from 100 up pass through a ring, and are rewritten before they reach the file.
#define JITSCOPE_RECORD_TYPES(X)                          \
  X(1, session, Session, recorder)                        \
  X(2, stream, Stream, recorder)                          \
  X(3, end, End, recorder)                                \
  X(4, warning, Warning, program)                         \
  X(5, process, Process, program)                         \
  X(6, process_end, ProcessEnd, recorder)                 \
  X(7, counters, Counters, recorder)                      \
  X(8, thread, Thread, program)                           \
  X(9, sampling, Sampling, program)                       \
  X(10, sample, Sample, recorder)                         \
  X(11, module, Module, program)                          \
  X(12, code_added, CodeAdded, program)                   \
  X(13, code_moved, CodeMoved, program)                   \
  X(14, code_removed, CodeRemoved, program)               \
  X(15, deopt, Deopt, program)                            \
  X(16, gc_begin, GcBegin, program)                       \
  X(17, gc_end, GcEnd, program)                           \
  X(18, symbol_rule, SymbolRule, program)                 \
  X(19, native_symbol, NativeSymbol, recorder)            \
  X(20, source_map_link, SourceMapLink, recorder)         \
  X(21, source_map, SourceMap, recorder)                  \
  X(22, marker, Marker, program)                          \
  X(23, call_tracing, CallTracing, recorder)              \
  X(24, call_function, CallFunction, program)             \
  X(25, calls, Calls, recorder)                           \
  X(26, call_events, CallEvents, recorder)                \
  X(27, binary, Binary, program)                          \
  X(28, label, Label, program)                            \
  X(29, allocation_sampling, AllocationSampling, program) \
  X(30, allocation, Allocation, recorder)                 \
  X(31, object_typed, ObjectTyped, program)               \
  X(32, object_events, ObjectEvents, program)             \
  X(33, heap_collected, HeapCollected, program)           \
  X(34, marking_started, MarkingStarted, program)         \
  X(35, snapshot_begin, SnapshotBegin, program)           \
  X(36, snapshot_data, SnapshotData, program)             \
  X(37, snapshot_end, SnapshotEnd, program)               \
  X(38, trace_begin, TraceBegin, program)                 \
  X(39, trace_events, TraceEvents, program)               \
  X(40, not_traced, NotTraced, program)                   \
  X(41, call_glob, CallGlob, program)                     \
  X(42, checkpoint, Checkpoint, recorder)                 \
  X(43, checkpoint_end, CheckpointEnd, recorder)          \
  X(44, foreign_code, ForeignCode, recorder)              \
  X(45, sample_block, SampleBlock, recorder)              \
  X(46, loop_turn, LoopTurn, program)                     \
  X(50, native_sampling, NativeSampling, program)         \
  X(51, resident_size, ResidentSize, recorder)            \
  X(100, raw_sample, RawSample, program)                  \
  X(101, source_map_url, SourceMapUrl, program)           \
  X(102, raw_allocation, RawAllocation, program)

enum class RecordType : uint32_t {
#define JITSCOPE_ROW(number, name, Record, origin) name = (number),
  JITSCOPE_RECORD_TYPES(JITSCOPE_ROW)
#undef JITSCOPE_ROW
};

// The type of a record's struct. It does not compile for a struct that has no row.
template <class Record>
constexpr RecordType kTypeOf = Record::kIsMissingFromTheTableOfRecordTypes;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a type.
#define JITSCOPE_ROW(number, name, Record, origin) \
  struct Record;                                   \
  template <>                                      \
  inline constexpr RecordType kTypeOf<Record> = RecordType::name;
// NOLINTEND(bugprone-macro-parentheses)
JITSCOPE_RECORD_TYPES(JITSCOPE_ROW)
#undef JITSCOPE_ROW

// `program` means that the profiled program may send the record. Only the recorder may write the others.
enum class Origin { program, recorder };

// An unknown type counts as the recorder's.
constexpr Origin origin_of(RecordType type) {
#define JITSCOPE_ROW(number, name, Record, origin) \
  if (type == RecordType::name) return Origin::origin;
  JITSCOPE_RECORD_TYPES(JITSCOPE_ROW)
#undef JITSCOPE_ROW
  return Origin::recorder;
}

// Whether the record changes what an address in a later sample means.
constexpr bool changes_code(RecordType type) {
  return (type >= RecordType::module && type <= RecordType::code_removed) || type == RecordType::binary;
}

}  // namespace jitscope::format
