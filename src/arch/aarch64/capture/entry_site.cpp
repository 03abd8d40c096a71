// The machine code of an entry site.

#include "arch/capture/entry_site.h"

#include <array>

#include "capture/calls/entry_hook.h"

namespace jitscope::capture {
namespace {

static_assert(JITSCOPE_SITE_SIZE == JITSCOPE_ENTRY_SITE_SIZE);

// Every thread has this at the same distance from its thread pointer, and sites call through it.
using Routine = void (*)();
SIGNAL_SAFE_THREAD_LOCAL volatile Routine stub_pointer = jitscope_entry_stub_target;

}  // namespace

// Every processor has the same 32 registers of 128 bits.
void detect_vectors() {}

// Only the first instruction differs between on and off. `nop` and `b` are among the few instructions that
// the architecture lets one core exchange while another runs them.
void write_entry_site(void* site, bool on) {
  // The ABI's own instructions for a thread-local variable reach 16 MiB too.
  const uint64_t offset =
      reinterpret_cast<uint64_t>(&stub_pointer) - reinterpret_cast<uint64_t>(__builtin_thread_pointer());
  const std::array<a64::Instruction, JITSCOPE_ENTRY_SITE_SIZE / a64::kSize> code = {
      on ? a64::kNop : a64::b(JITSCOPE_ENTRY_SITE_SIZE),
      kKeepReturnAddress,
      0xd53bd050,                                                    // mrs x16, tpidr_el0
      a64::with_field(0x91400210, 10, 12, offset >> 12),             // add x16, x16, #HIGH, lsl #12
      a64::with_field(0xf9400210, 10, 9, offset / sizeof(Routine)),  // ldr x16, [x16, #LOW]
      a64::blr(a64::kIp0)};
  auto* words = static_cast<a64::Instruction*>(site);
  // The store is in assembly because ThreadSanitizer faults on a store to a binary's text.
  for (size_t i = 0; i < code.size(); ++i)
    asm volatile("str %w1, %0" : "=m"(words[i]) : "r"(code[i]) : "memory");
  __builtin___clear_cache(static_cast<char*>(site), static_cast<char*>(site) + sizeof code);
}

}  // namespace jitscope::capture
