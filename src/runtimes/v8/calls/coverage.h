#pragma once

// V8 reports coverage by offsets into the source that it compiled, and tools look those up in the file. So a
// script must not be rewritten while coverage is measured. All coverage starts with a message to the
// inspector, also that of NODE_V8_COVERAGE.

namespace jitscope::v8 {

// Call once, before any thread runs JavaScript. Returns false if it cannot watch.
bool watch_for_coverage();

// Of the calling thread's isolate.
bool is_measuring_coverage();

}  // namespace jitscope::v8
