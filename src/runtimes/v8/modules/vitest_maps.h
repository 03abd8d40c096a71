#pragma once

// Has Vitest attach source maps to the files that it transforms. Their lines would otherwise be those of the
// transformed text, under the name of the user's file.

namespace jitscope::v8 {

// Patches V8. Call it before any thread runs JavaScript. Under --calls it leaves the job to the rewriter.
void ask_vitest_for_source_maps();

}  // namespace jitscope::v8
