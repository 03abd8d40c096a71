#pragma once

namespace jitscope::v8 {

// Applies the few changes to V8 that correct positions and samples need. Call it before an isolate of a known
// version runs a script. Only the first call does anything.
void prepare_engine();

}  // namespace jitscope::v8
