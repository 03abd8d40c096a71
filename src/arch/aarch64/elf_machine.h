#pragma once

// The number by which ELF files and jitdumps name this architecture.

#include <elf.h>

#include <cstdint>

namespace jitscope {

constexpr uint32_t kElfMachine = EM_AARCH64;

}  // namespace jitscope
