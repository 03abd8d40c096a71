#pragma once

// Reads a recording and passes its records to a handler. The input is not trusted: the reader skips and
// reports damaged chunks and malformed records.

#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "format/allocation_records.h"
#include "format/records.h"
#include "format/sample_block.h"

namespace jitscope::format {

// Receives the records of a file in order. Arguments are borrowed.
class RecordHandler {
 public:
  enum class Result { handled, unknown, malformed };

  virtual ~RecordHandler() = default;
  virtual Result on_record(uint32_t stream, RecordType type, std::string_view payload) = 0;
  virtual void on_sample(uint32_t /*stream*/, const StoredSample& /*sample*/) {}
  virtual void on_version_1_sample(uint32_t /*stream*/, const Sample& /*sample*/) {}
  virtual void on_allocation(uint32_t /*stream*/, const Allocation& /*allocation*/) {}
  // Records were skipped before the next one. If `lost_code` is set, some of them were code records, so the
  // handler's map of addresses is out of date.
  virtual void on_damage(bool lost_code) = 0;
};

struct ReadReport {
  uint32_t version = 0;
  uint64_t bytes = 0;
  uint64_t chunks = 0;
  uint64_t damaged_chunks = 0;
  uint64_t unknown_records = 0;
  uint64_t malformed_records = 0;
  bool ended = false;                 // The end record was reached.
  std::vector<std::string> problems;  // One sentence for each, with the offset.

  bool complete() const { return ended && damaged_chunks == 0 && malformed_records == 0; }
};

// Reads every intact chunk. Throws Error if the input is not a recording that this version understands.
ReadReport read_recording(std::istream& input, const std::string& name, RecordHandler& handler);

// Given the first bytes of a file, returns its series and its part number. The part is 0 if it is in no
// series.
Checkpoint place_in_series(std::string_view head);

}  // namespace jitscope::format
