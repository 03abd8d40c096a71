#pragma once

#include <mono/metadata/profiler.h>

#include <cstdint>
#include <span>

namespace jitscope::mono {

// Announces a buffer of generated code that is not a method, with a name for its kind.
void announce_trampoline(std::span<const uint8_t> code, MonoProfilerCodeBufferType type);

}  // namespace jitscope::mono
