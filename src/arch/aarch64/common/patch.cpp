// A patch replaces a function's first instruction with a branch to a veneer. That instruction may be the
// function's mark for branch target identification. Indirect calls still work, because changing the page's
// protection also ends those checks in it.

#include "common/patch.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "arch/a64.h"
#include "arch/common/veneers.h"
#include "common/code_pages.h"

// x16 is the listener, and x17 the original function. The frame ends with the start of a Patch::Arguments.
// Below that it saves the floating-point arguments.
extern "C" void jitscope_call_listener();
asm(R"(
  .pushsection .text
  .p2align 2
  .hidden jitscope_call_listener
  .type jitscope_call_listener, %function
jitscope_call_listener:
  .cfi_startproc
  stp x29, x30, [sp, -16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  sub sp, sp, 208
  .irp operation, stp, ldp
  \operation q0, q1, [sp]
  \operation q2, q3, [sp, 32]
  \operation q4, q5, [sp, 64]
  \operation q6, q7, [sp, 96]
  \operation x0, x1, [sp, 128]
  \operation x2, x3, [sp, 144]
  \operation x4, x5, [sp, 160]
  \operation x6, x7, [sp, 176]
  \operation x8, x17, [sp, 192]
  .ifc \operation, stp
  add x0, sp, 128
  blr x16
  .endif
  .endr
  mov sp, x29
  ldp x29, x30, [sp], 16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
  ret x17  // With branch target identification, `br` may lead only to marked instructions.
  .cfi_endproc
  .size jitscope_call_listener, . - jitscope_call_listener
  .popsection
)");

namespace jitscope::runtimes {
namespace {

// Returns a veneer near `address`, or 0.
uint64_t call_listener_then(Patch::Listener listener, uint64_t original, uint64_t address) {
  constexpr unsigned kScratch = 9;  // No argument is in it.
  return make_veneer(address, [&](Veneer& veneer) {
    veneer.load(a64::kIp0, reinterpret_cast<uint64_t>(listener));
    veneer.load(a64::kIp1, original);
    veneer.load(kScratch, reinterpret_cast<uint64_t>(jitscope_call_listener));
    veneer.add(a64::ret(kScratch));
  });
}

}  // namespace

uint64_t Patch::copy_start(const uint8_t* function) {
  const auto start = reinterpret_cast<uint64_t>(function);
  return start != 0 ? make_veneer(start, [&](Veneer& veneer) { veneer.relocate(start); }) : 0;
}

void* Patch::listening_stub(void* function, Listener listener) {
  const auto original = reinterpret_cast<uint64_t>(function);
  return reinterpret_cast<void*>(call_listener_then(listener, original, original));
}

bool Patch::listen_to_calls(std::span<const std::span<uint8_t>> callers,
                            std::span<const std::span<uint8_t>> functions, Listener listener) {
  std::vector<uint64_t> targets(functions.size());
  std::ranges::transform(functions, targets.begin(),
                         [](auto function) { return reinterpret_cast<uint64_t>(function.data()); });
  std::ranges::sort(targets);
  std::vector<std::pair<uint8_t*, Bytes>> changes;
  for (const std::span<uint8_t> caller : callers) {
    for (size_t at = 0; at + a64::kSize <= caller.size(); at += a64::kSize) {
      const auto call = reinterpret_cast<uint64_t>(&caller[at]);
      const auto code = *reinterpret_cast<const a64::Instruction*>(call);
      if (!a64::is_b(code) && !a64::is_bl(code)) continue;
      const uint64_t target = *a64::branch_target(code, call);
      if (!std::ranges::binary_search(targets, target)) continue;
      const uint64_t stub = call_listener_then(listener, target, call);
      if (stub == 0) return false;
      changes.emplace_back(&caller[at], std::bit_cast<Bytes>(a64::with_distance(code, stub - call)));
    }
  }
  return !changes.empty() && std::ranges::all_of(changes, [](const auto& change) {
    return write_code(change.first, change.second);
  });
}

bool Patch::apply(uint8_t* function, uint64_t replacement) {
  const auto start = reinterpret_cast<uint64_t>(function);
  const uint64_t target = a64::is_in_reach(start, replacement)
                              ? replacement
                              : make_veneer(start, [&](Veneer& veneer) { veneer.jump(replacement); });
  if (target == 0) return false;
  function_ = function;
  std::memcpy(original_.data(), function, kSize);
  return write(std::bit_cast<Bytes>(a64::b(target - start)));
}

}  // namespace jitscope::runtimes
