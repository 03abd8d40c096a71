#pragma once

// Splits the lines of `perf script` into their fields. The results point into the line.

#include <optional>
#include <string_view>

#include "format/records.h"

namespace jitscope::interop {

// As in "node 41/42 [001] 99.000001: 250 cpu-clock:u:". Most fields can be left out with -F.
struct PerfHeader {
  std::string_view command;
  uint32_t pid = 0;
  uint32_t tid = 0;
  std::optional<Nanos> time;
  std::optional<uint64_t> period;
  std::string_view event;
  std::string_view rest;  // The data of a tracepoint. Without a call chain, the frame follows.
};

// As in "4011 parse+0x4 (/a.out)".
struct PerfFrame {
  std::string_view symbol;
  std::string_view binary;
  bool is_inlined = false;
};

// A line without a time is so loose a form that it is taken only on request.
std::optional<PerfHeader> parse_perf_header(std::string_view line, bool has_time);
std::optional<PerfFrame> parse_perf_frame(std::string_view line);

}  // namespace jitscope::interop
