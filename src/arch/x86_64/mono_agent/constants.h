#pragma once

// The sizes and names that Mono's adapter needs for x86-64.

#include <cstddef>
#include <cstdint>

namespace jitscope::mono {

// In an AOT image. An entry of its link table is an indirect jump and a number.
constexpr size_t kMethodAlignment = 16;
constexpr size_t kLinkEntrySize = 10;

// How many bytes Mono reserves for a shared trampoline.
constexpr size_t kSharedTrampolineSize = 630;

// The prefix of the functions through which managed code throws.
constexpr const char* kThrowFunctions = "mono_amd64_throw";

// Whether the compiler obeys MONO_DEBUG=init-stacks, which the heap tracer needs.
constexpr bool kCanClearFrames = true;

// Indexes into the words that jitscope_call_with_registers passes. The caller's frame follows the second.
constexpr size_t kFramePointer = 5;
constexpr size_t kReturnAddress = 6;

}  // namespace jitscope::mono
