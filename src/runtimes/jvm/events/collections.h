#pragma once

// Reports the collector's pauses.

namespace jitscope::jvm {

void report_collections();
void stop_collections();

}  // namespace jitscope::jvm
