#pragma once

// The sizes and names that Mono's adapter needs for arm64.

#include <cstddef>
#include <cstdint>

namespace jitscope::mono {

// In an AOT image. An entry of its link table is four instructions and a number.
constexpr size_t kMethodAlignment = 16;
constexpr size_t kLinkEntrySize = 20;

// How many bytes Mono reserves for a shared trampoline.
constexpr size_t kSharedTrampolineSize = 768;

// The prefix of the functions through which managed code throws.
constexpr const char* kThrowFunctions = "mono_arm_throw";

// Whether the compiler obeys MONO_DEBUG=init-stacks, which the heap tracer needs.
constexpr bool kCanClearFrames = false;

// Indexes into the words that jitscope_call_with_registers passes. The caller's frame follows the second.
constexpr size_t kFramePointer = 10;
constexpr size_t kReturnAddress = 11;

}  // namespace jitscope::mono
