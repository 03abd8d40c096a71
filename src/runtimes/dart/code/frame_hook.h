#pragma once

namespace jitscope::dart {

// Installs the hook that tells the sampler whether the interrupted code has a frame. Dart's stubs and small
// functions build none, and a walk by the frame pointer would then skip their caller. It also adds awaiters.
void install_frame_hook(bool is_precompiled);

}  // namespace jitscope::dart
