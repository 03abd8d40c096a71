#pragma once

// Names and unwinds each frame of generated code for the sampler, from the JVM's own structures. It needs no
// safepoint, no frame pointer and no announcement of the code.

#include <jitscope/jitscope.h>

#include <string_view>

namespace jitscope::jvm {

constexpr std::string_view kStubTier = "stub";

void on_frame(jitscope_frame* frame);

// Says whether the recording has the name of each stub routine. Otherwise they get that of their blob.
void set_stub_routines_announced(bool are_announced);

}  // namespace jitscope::jvm
