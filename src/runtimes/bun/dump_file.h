#pragma once

// Stands in for the file of JavaScriptCore's jitdump, and announces the code that the engine writes to it. No
// file is made and no descriptor is used.

namespace jitscope::bun {

// `inside` is any address in Bun's binary. Call it before main().
void receive_jitdump(const void* inside);

}  // namespace jitscope::bun
