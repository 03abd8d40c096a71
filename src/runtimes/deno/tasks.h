#pragma once

#include "deno/functions.h"

namespace jitscope::deno {

// Has the isolate's thread run `callback` soon, once or twice, whether it runs JavaScript or waits for
// events. Any thread may call it while the isolate lives. The callback's argument is null.
void interrupt(const Functions& v8, Isolate* isolate, void (*callback)(void*));

}  // namespace jitscope::deno
