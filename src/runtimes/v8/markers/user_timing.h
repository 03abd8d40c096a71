#pragma once

// Reports performance.mark and performance.measure as markers.
//
// Node compiles the module that has them when a program first uses `performance`. We then add a call to the
// end of both functions, in the module's text. So there is no observer and no wrapper, and a program that
// never loads the module runs none of this.

namespace jitscope::v8 {

// Patches V8. Call it once, before any thread runs JavaScript.
void follow_user_timing();

}  // namespace jitscope::v8
