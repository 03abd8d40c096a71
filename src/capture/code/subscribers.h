#pragma once

// Passes code events to the host's callbacks. It implements jitscope_subscribe and jitscope_unsubscribe,
// under the lock that `events` holds.

#include <jitscope/jitscope.h>

#include "capture/code/code_events.h"

namespace jitscope::capture {

jitscope_status subscribe(CodeEvents& events, jitscope_code_callback callback, void* context, bool replay);
jitscope_status unsubscribe(CodeEvents& events, jitscope_code_callback callback, void* context);

}  // namespace jitscope::capture
