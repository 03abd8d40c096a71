#pragma once

// Mono cannot remove a profiler, and while it has any it never frees the metadata of a dynamic method. So a
// detach takes our profilers out of Mono's private list, and the next attach puts them back. They are never
// freed, so a thread that is going through the list stays safe.

#include <functional>

namespace jitscope::mono {

// Whether Mono has finished starting. False too if this build hides that.
bool has_mono_started();

// The first call runs `create`, which makes all of our profilers.
void link_profilers(const std::function<void()>& create);

void unlink_profilers();

}  // namespace jitscope::mono
