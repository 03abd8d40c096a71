#pragma once

#include "base/clock.h"

namespace jitscope::capture {

// How long a thread of the program waits for room in a full buffer.
enum class WaitPolicy { none, brief, lasting, endless };

// The timeouts for `brief` and `lasting`. After one wait times out, no thread waits again until the buffer's
// reader has made progress.
constexpr Nanos kBriefWait = 250 * kMillisecond;
constexpr Nanos kLastingWait = 10 * kSecond;

}  // namespace jitscope::capture
