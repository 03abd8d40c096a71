#pragma once

namespace jitscope::dotnet {

// Reports each time that the collector stops the program's threads, and tells the other features of each
// collection. EventPipe's events have more detail, but they would include one for each 100 KiB allocated.
void report_collections();

}  // namespace jitscope::dotnet
