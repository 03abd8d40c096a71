#pragma once

#include <elf.h>

#include <cstdint>

namespace jitscope::runtimes {

// The relocations through which a binary calls a function that it imports.
constexpr uint32_t kJumpSlotRelocation = R_AARCH64_JUMP_SLOT;
constexpr uint32_t kGlobalDataRelocation = R_AARCH64_GLOB_DAT;

}  // namespace jitscope::runtimes
