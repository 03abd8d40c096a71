#pragma once

// Parses a jitdump of either byte order. It takes the bytes in pieces of any size, so it can follow a file
// that grows. The input is not trusted.

#include <functional>
#include <span>

#include "perf_files/jitdump.h"

namespace jitscope::perf_files {

struct JitdumpEvent {
  JitdumpCode code;
  uint64_t from = 0;  // 0 unless it is a move, which has no name and no lines.
  std::string_view name;
  std::span<const JitdumpLine> lines;
  std::string_view unwinding;  // An .eh_frame and then its .eh_frame_hdr, or nothing.
  uint64_t unwinding_header_size = 0;
};

// Only an incomplete record is buffered. The views in an event are valid during the visit.
class JitdumpReader {
 public:
  using Visit = std::function<void(const JitdumpEvent&)>;

  static bool has_magic(std::string_view head);

  void feed(std::string_view bytes, const Visit& visit);

  // Why nothing after offset() can be read, or "".
  const std::string& fault() const { return fault_; }
  uint64_t offset() const { return offset_; }
  bool is_cut() const { return offset_ == 0 || !pending_.empty(); }
  uint64_t malformed() const { return malformed_; }

  // Whether times count the processor's cycles, and not nanoseconds.
  bool has_cycle_times() const { return has_cycle_times_; }

 private:
  class Fields;

  // These return the bytes that they have used: 0 if there are too few.
  size_t read_header(std::string_view bytes);
  size_t read_record(std::string_view bytes, const Visit& visit);

  bool read_load(Fields& fields, JitdumpEvent& event);
  void read_lines(const JitdumpEvent& event);

  std::string pending_;
  std::string debug_info_;  // These two come before their code.
  std::string unwinding_info_;
  std::vector<JitdumpLine> lines_;
  std::string fault_;
  uint64_t offset_ = 0;
  uint64_t malformed_ = 0;
  bool is_swapped_ = false;
  bool is_from_v8_ = false;
  bool has_cycle_times_ = false;
};

}  // namespace jitscope::perf_files
