#pragma once

namespace jitscope::dart {

// Dart keeps a frame pointer, but stubs and small functions build no frame, and the walk would then skip
// their caller. The hook finds out whether the frame at the frame pointer is the interrupted code's.
void install_frame_hook(bool is_precompiled);

}  // namespace jitscope::dart
