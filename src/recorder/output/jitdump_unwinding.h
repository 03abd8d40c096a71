#pragma once

// Converts the unwinding records of a jitdump to frame rules, and queues them for the process that wrote it.
// Its sampler needs them for code without frame pointers.

#include <deque>
#include <functional>

#include "capture/transport/foreign_frame_rules.h"
#include "codemap/code_map.h"
#include "perf_files/jitdump_reader.h"

namespace jitscope::recorder {

class JitdumpUnwinding {
 public:
  // Returns false if the message could not be sent yet.
  using Send = std::function<bool(const capture::ForeignFrameRules&)>;

  void add(const perf_files::JitdumpEvent& event);
  void flush(const Send& send);

  bool is_used() const { return is_used_; }

 private:
  using Code = capture::ForeignFrameRules::Code;

  void set(Code code);

  CodeMap<std::vector<capture::ForeignFrameRules::Rule>> known_;  // The code that has rules.
  std::deque<Code> unsent_;
  bool is_used_ = false;
};

}  // namespace jitscope::recorder
