#pragma once

// Describes a Mono method to the C API: its name, source position and frame rules.

#include <mono/metadata/appdomain.h>

#include <cstdint>
#include <span>

#include "mono/method_name.h"
#include "mono/source_lines.h"

namespace jitscope::mono {

enum class Origin { jit, jit_again, aot_image };

std::span<const uint8_t> code_of(MonoJitInfo* info);

MethodName name_of(MonoMethod* method);

// Without symbols, the file is the assembly. `info` may be null.
MethodLines place_of(MonoMethod* method, MonoJitInfo* info);

// Reports the method's code, with its name and frame rules.
void announce_method(const MethodName& name, std::span<const uint8_t> bytes, const MethodLines& lines,
                     Origin origin);

}  // namespace jitscope::mono
