#pragma once

// The records that carry a heap snapshot. A snapshot is a file in its own format, which a recording stores in
// pieces. docs/format.md is the specification.

#include "format/records.h"

namespace jitscope::format {

struct SnapshotBegin {
  Nanos time = 0;
  uint32_t tid = 0;
  uint32_t number = 0;
  bool is_secondary = false;
  JITSCOPE_FIELDS(time, tid, number, is_secondary)
};

struct SnapshotData {
  uint32_t number = 0;
  std::string_view bytes;
  JITSCOPE_FIELDS(number, bytes)
};

struct SnapshotEnd {
  Nanos time = 0;
  uint32_t number = 0;
  uint64_t size = 0;
  Nanos cpu_time = 0;
  std::string_view failure;
  JITSCOPE_FIELDS(time, number, size, cpu_time, failure)
};

}  // namespace jitscope::format
