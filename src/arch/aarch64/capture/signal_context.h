#pragma once

// Reads the registers of an interrupted thread from the context that its signal handler gets.

#include <ucontext.h>

#include "base/signal_safe.h"
#include "elf/registers.h"

namespace jitscope {

SIGNAL_SAFE inline elf::Registers registers_of(const ucontext_t& context) {
  elf::Registers registers;
  for (unsigned i = 0; i <= elf::kLr; ++i) registers.set(i, context.uc_mcontext.regs[i]);
  registers.set(elf::kSp, context.uc_mcontext.sp);
  registers.set(elf::kPc, context.uc_mcontext.pc);
  return registers;
}

}  // namespace jitscope
