#pragma once

#include <jitscope/jitscope.h>

#include "capture/code/code_events.h"

namespace jitscope::capture {

jitscope_status subscribe(CodeEvents& events, jitscope_code_callback callback, void* context, bool replay);
jitscope_status unsubscribe(CodeEvents& events, jitscope_code_callback callback, void* context);

}  // namespace jitscope::capture
