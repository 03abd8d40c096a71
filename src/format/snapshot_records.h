#pragma once

// A heap snapshot in a recording is a file of its own format, in pieces. docs/format.md is the specification.

#include "format/records.h"

namespace jitscope::format {

struct SnapshotBegin {
  static constexpr RecordType kType = RecordType::snapshot_begin;
  Nanos time = 0;
  uint32_t tid = 0;
  uint32_t number = 0;
  bool is_secondary = false;
  JITSCOPE_FIELDS(time, tid, number, is_secondary)
};

struct SnapshotData {
  static constexpr RecordType kType = RecordType::snapshot_data;
  uint32_t number = 0;
  std::string_view bytes;
  JITSCOPE_FIELDS(number, bytes)
};

struct SnapshotEnd {
  static constexpr RecordType kType = RecordType::snapshot_end;
  Nanos time = 0;
  uint32_t number = 0;
  uint64_t size = 0;
  Nanos cpu_time = 0;
  std::string_view failure;
  JITSCOPE_FIELDS(time, number, size, cpu_time, failure)
};

}  // namespace jitscope::format
