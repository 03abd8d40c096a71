#pragma once

namespace jitscope::dotnet {

// Gives threads their whole names. The kernel keeps only 15 bytes.
void report_thread_names();

}  // namespace jitscope::dotnet
