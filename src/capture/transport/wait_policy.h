#pragma once

#include "base/clock.h"

namespace jitscope::capture {

// How long a thread of the program waits for room in a full buffer.
enum class WaitPolicy { none, brief, lasting, endless };

// After a wait has timed out, nobody waits again until the buffer's reader has moved on.
constexpr Nanos kBriefWait = 250 * kMillisecond;
constexpr Nanos kLastingWait = 10 * kSecond;

}  // namespace jitscope::capture
