#pragma once

#include <mono/metadata/profiler.h>

#include <cstdint>
#include <span>

namespace jitscope::mono {

// Any buffer that is not a method.
void announce_trampoline(std::span<const uint8_t> code, MonoProfilerCodeBufferType type);

}  // namespace jitscope::mono
