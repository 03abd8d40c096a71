#pragma once

#include <mono/metadata/appdomain.h>

#include <cstdint>
#include <span>

namespace jitscope::mono {

enum class Origin { jit, aot_image };

std::span<const uint8_t> code_of(MonoJitInfo* info);

// With its name, lines and frame rules.
void announce_method(MonoJitInfo* info, Origin origin);

}  // namespace jitscope::mono
