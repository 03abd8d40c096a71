// Compiled without vector registers, since the stub has not saved them when it calls this.

#include "capture/calls/entry_hook.h"

#include <cpuid.h>

#include <algorithm>

constinit std::atomic<EntryHandler> jitscope_entry_handler = nullptr;
constinit std::atomic<uint32_t> jitscope_vector_mode = JITSCOPE_VECTORS_SSE;
constinit std::atomic<uint32_t> jitscope_xsave_size = 0;

namespace jitscope::capture {
namespace {

// Every thread has this at the same distance from its thread pointer, and sites call through it.
using Routine = void (*)();
SIGNAL_SAFE_THREAD_LOCAL volatile Routine stub_pointer = jitscope_entry_stub_start;

constinit std::atomic<jitscope_entry_hook> host_hook = nullptr;

struct Cpuid {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  Cpuid(unsigned leaf, unsigned subleaf) { __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx); }
};

uint64_t call_host_hook(uint64_t function, uint64_t* slot) {
  if (const jitscope_entry_hook hook = host_hook.load(std::memory_order_acquire)) {
    jitscope_keep_vectors(reinterpret_cast<void (*)()>(hook), function, reinterpret_cast<uint64_t>(slot));
  }
  return 0;
}

}  // namespace

void detect_vectors() {
  constexpr unsigned kXsaveLeaf = 0xd;
  constexpr unsigned kAvxState = 2;
  constexpr unsigned kAvx512State = 6;
  constexpr unsigned kHasXgetbv1 = 1U << 2;
  static constinit std::atomic<bool> is_known = false;
  if (is_known) return;
  uint32_t enabled = 0;
  if ((Cpuid(1, 0).ecx & bit_OSXSAVE) != 0) asm("xgetbv" : "=a"(enabled) : "c"(0) : "edx");
  uint32_t size = 0;
  for (const unsigned component : {kAvxState, kAvx512State}) {
    if ((enabled >> component & 1) == 0) continue;
    const Cpuid layout(kXsaveLeaf, component);
    size = std::max(size, layout.ebx + layout.eax);
  }
  jitscope_xsave_size = size;
  jitscope_vector_mode = size == 0                                       ? JITSCOPE_VECTORS_SSE
                         : (Cpuid(kXsaveLeaf, 1).eax & kHasXgetbv1) != 0 ? JITSCOPE_VECTORS_ASK
                                                                         : JITSCOPE_VECTORS_ALWAYS;
  is_known = true;
}

uint64_t entry_site(bool on) {
  constexpr uint64_t kNop = 0x841f0f;              // nopl 0(%rax,%rax,1)
  constexpr uint64_t kCallThroughFs = 0x2514ff64;  // call *%fs:offset
  const uint64_t offset =
      reinterpret_cast<uint64_t>(&stub_pointer) - reinterpret_cast<uint64_t>(__builtin_thread_pointer());
  return on ? kCallThroughFs | offset << 32 : kNop;
}

bool set_host_hook(jitscope_entry_hook hook) {
  if (hook == nullptr) {
    EntryHandler owner = call_host_hook;
    if (!jitscope_entry_handler.compare_exchange_strong(owner, nullptr)) return owner == nullptr;
    host_hook = nullptr;
    return true;
  }
  // Whoever sets `host_hook` first owns it, and only then is it called.
  jitscope_entry_hook none = nullptr;
  if (!host_hook.compare_exchange_strong(none, hook)) return false;
  if (claim_entry_stub(call_host_hook)) return true;
  host_hook = nullptr;
  return false;
}

bool claim_entry_stub(EntryHandler handler) {
  detect_vectors();
  EntryHandler none = nullptr;
  return jitscope_entry_handler.compare_exchange_strong(none, handler);
}

void release_entry_stub(EntryHandler handler) {
  jitscope_entry_handler.compare_exchange_strong(handler, nullptr);
}

}  // namespace jitscope::capture
