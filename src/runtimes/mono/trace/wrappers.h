#pragma once

#include <mono/metadata/class.h>

#include <cstdint>

namespace jitscope::mono {

// Classifies the wrapper methods that Mono generates, by what the heap tracer must do around them.
enum class Wrapper : uint8_t {
  none,
  to_native,  // It may wait, or have the kernel write into an object.
  to_managed,
  allocator,      // Its native frames must not find old references on the stack.
  handle_getter,  // It may revive the target of a weak handle.
  handle_setter,  // It may give a GC handle another target, for which Mono has no event.
};

Wrapper classify_wrapper(MonoMethod* method);

}  // namespace jitscope::mono
