#pragma once

// The recorder reads how to unwind code from a process's jitdump, and sends that to the process's sampler.

#include <vector>

#include "capture/transport/protocol.h"

namespace jitscope::capture {

// A message to a process that has been told to sample.
struct ForeignFrameRules {
  // As jitscope_frame_rule.
  struct Rule {
    uint32_t offset = 0;
    uint32_t uses_fp = 0;
    uint32_t return_address = 0;
    uint32_t saved_fp = 0;
    JITSCOPE_FIELDS(offset, uses_fp, return_address, saved_fp)
  };

  // It drops the rules of all code that it overlaps.
  struct Code {
    Address start = 0;
    uint64_t size = 0;
    std::vector<Rule> rules;
    JITSCOPE_FIELDS(start, size, rules)
  };

  static constexpr size_t kMaxSize = 30 << 10;  // Once encoded.

  std::vector<Code> code;
  JITSCOPE_FIELDS(code)
};

// Call when the socket is readable. Returns false once the recorder has hung up.
bool receive_frame_rules(const Descriptor& socket);

}  // namespace jitscope::capture
