#pragma once

#include "base/immortal.h"
#include "capture/code/frame_rules.h"
#include "capture/code/kept_code.h"
#include "codemap/live_map.h"

namespace jitscope::capture {

// The code, chunks and frame rules at each address now. Any thread or signal handler may read them through a
// Reader. They are changed only while a CodeEvents holds its lock.
struct LiveCode {
  LiveMap code;  // Its values are KeptCode. It is empty unless `is_kept`.
  LiveMap chunks;
  FrameRules frame_rules;
  std::atomic<bool> is_kept = false;
};

inline constinit Immortal<LiveCode> live_code;

}  // namespace jitscope::capture
