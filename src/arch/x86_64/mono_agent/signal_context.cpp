#include "mono/signal_context.h"

namespace jitscope::mono {

const uint64_t* stack_top_of(const mcontext_t& context) {
  return reinterpret_cast<const uint64_t*>(context.gregs[REG_RSP] & ~greg_t{7});
}

std::span<const uint64_t> general_registers_of(const mcontext_t& context) {
  constexpr size_t kGeneralRegisters = 16;
  return {reinterpret_cast<const uint64_t*>(context.gregs), kGeneralRegisters};
}

}  // namespace jitscope::mono
