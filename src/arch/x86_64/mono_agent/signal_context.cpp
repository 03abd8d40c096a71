#include "mono/signal_context.h"

#include <array>
#include <utility>

namespace jitscope::mono {

uint64_t pc_of(const mcontext_t& context) { return context.gregs[REG_RIP]; }

void set_pc(mcontext_t& context, uint64_t pc) { context.gregs[REG_RIP] = static_cast<greg_t>(pc); }

const uint64_t* stack_top_of(const mcontext_t& context) {
  return reinterpret_cast<const uint64_t*>(context.gregs[REG_RSP] & ~greg_t{7});
}

std::span<const uint64_t> general_registers_of(const mcontext_t& context) {
  constexpr size_t kGeneralRegisters = 16;
  return {reinterpret_cast<const uint64_t*>(context.gregs), kGeneralRegisters};
}

void set_frame(mcontext_t& context, _Unwind_Context* frame) {
  // Each with its DWARF number.
  constexpr std::array<std::pair<int, int>, 6> kSaved = {
      {{REG_RBX, 3}, {REG_RBP, 6}, {REG_R12, 12}, {REG_R13, 13}, {REG_R14, 14}, {REG_R15, 15}}};
  set_pc(context, _Unwind_GetIP(frame));
  context.gregs[REG_RSP] = static_cast<greg_t>(_Unwind_GetCFA(frame));
  for (const auto& [own, dwarf] : kSaved)
    context.gregs[own] = static_cast<greg_t>(_Unwind_GetGR(frame, dwarf));
}

}  // namespace jitscope::mono
