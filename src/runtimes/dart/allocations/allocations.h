#pragma once

// Reports the objects that allocation_hooks.h chooses, with their promotions and deaths.

#include <jitscope/jitscope.h>

#include <string_view>

namespace jitscope::dart {

jitscope_object_type type_named(std::string_view name);

// Does nothing unless allocations are wanted, and warns if they cannot be had. Call it before the VM starts.
void sample_allocations(bool has_collections);

// Call after_pause() on the collecting thread, at the end of each pause of its isolate group.
enum class PauseEffect { minor_collection, full_collection, marking_started };
void after_pause(PauseEffect effect);

}  // namespace jitscope::dart
