#pragma once

// Detects whether V8 is measuring code coverage, in which case scripts must not be rewritten. V8 reports
// offsets into the source that it compiled, and tools look those up in the file. We watch the inspector's
// messages, because all coverage starts with one, even that of NODE_V8_COVERAGE.
//
// A script may have been rewritten before that message, as one that Jest's setup files load is. We correct
// its offsets in the results that node:inspector gives to the program.

namespace jitscope::v8 {

// Call once, before any thread runs JavaScript. Returns false if it cannot watch.
bool watch_for_coverage();

// Call once, before any thread runs JavaScript.
void prepare_to_repair_coverage();

// Of the calling thread's isolate.
bool is_measuring_coverage();

}  // namespace jitscope::v8
