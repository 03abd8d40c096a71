#pragma once

// Reads the registers of an interrupted thread from the context that its signal handler gets.

#include <ucontext.h>

#include <array>

#include "base/signal_safe.h"
#include "elf/registers.h"

namespace jitscope {

SIGNAL_SAFE inline elf::Registers registers_of(const ucontext_t& context) {
  constexpr std::array<int, elf::kRegisterCount> kDwarfOrder = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  elf::Registers registers;
  for (unsigned i = 0; i < kDwarfOrder.size(); ++i)
    registers.set(i, context.uc_mcontext.gregs[kDwarfOrder[i]]);
  return registers;
}

}  // namespace jitscope
