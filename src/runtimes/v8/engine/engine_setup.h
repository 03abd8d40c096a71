#pragma once

namespace jitscope::v8 {

// Makes the few changes to V8 without which positions or samples would be wrong. Call it before an isolate of
// a known version runs a script. Only the first call does anything.
void prepare_engine();

}  // namespace jitscope::v8
