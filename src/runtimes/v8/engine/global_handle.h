#pragma once

// V8's global handles, which keep an object alive and follow it when it moves. Only the isolate's thread may
// use them.

#include <memory>

#include "v8/engine/engine.h"

namespace jitscope::v8 {

bool has_global_handles();

Tagged* new_global_handle(Isolate* isolate, Tagged object);
void dispose_global_handle(Tagged* handle);

struct GlobalHandleDeleter {
  void operator()(Tagged* handle) const { dispose_global_handle(handle); }
};
using GlobalHandle = std::unique_ptr<Tagged, GlobalHandleDeleter>;

}  // namespace jitscope::v8
