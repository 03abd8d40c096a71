#pragma once

// Gives threads their whole names. The system keeps only 15 bytes of each.

namespace jitscope::jvm {

void report_thread_names();

}  // namespace jitscope::jvm
