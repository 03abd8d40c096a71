#include "mono/signal_context.h"

namespace jitscope::mono {

const uint64_t* stack_top_of(const mcontext_t& context) {
  return reinterpret_cast<const uint64_t*>(context.sp);
}

std::span<const uint64_t> general_registers_of(const mcontext_t& context) {
  return {reinterpret_cast<const uint64_t*>(context.regs), std::size(context.regs)};
}

}  // namespace jitscope::mono
