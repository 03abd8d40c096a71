#pragma once

// Reports compiled methods as they come and go, and the names of stubs. Samples do not depend on the former.

namespace jitscope::jvm {

void report_compiles();
void stop_compiles();

}  // namespace jitscope::jvm
