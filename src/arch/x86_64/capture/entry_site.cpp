// The machine code of an entry site, and the CPU features that tell stubs.S how to save the vector registers.

#include <cpuid.h>

#include <algorithm>

#include "arch/capture/stub_layout.h"
#include "capture/calls/entry_hook.h"

// stubs.S reads these.
extern "C" {
constinit std::atomic<uint32_t> jitscope_vector_mode = JITSCOPE_VECTORS_SSE;
constinit std::atomic<uint32_t> jitscope_xsave_size = 0;
}

namespace jitscope::capture {
namespace {

// Every thread has this at the same distance from its thread pointer, and sites call through it.
using Routine = void (*)();
SIGNAL_SAFE_THREAD_LOCAL volatile Routine stub_pointer = jitscope_entry_stub_target;

struct Cpuid {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  Cpuid(unsigned leaf, unsigned subleaf) { __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx); }
};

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

void write_entry_site(void* site, bool on) {
  constexpr uint64_t kNop = 0x841f0f;              // nopl 0(%rax,%rax,1)
  constexpr uint64_t kCallThroughFs = 0x2514ff64;  // call *%fs:offset
  const uint64_t offset =
      reinterpret_cast<uint64_t>(&stub_pointer) - reinterpret_cast<uint64_t>(__builtin_thread_pointer());
  const uint64_t bytes = on ? kCallThroughFs | offset << 32 : kNop;
  // One instruction replaces another of the same length within a cache line, so a core fetches either the old
  // one or the new one. The store is in assembly because ThreadSanitizer faults on a store to a binary's
  // text.
  asm volatile("movq %1, %0" : "=m"(*static_cast<uint64_t*>(site)) : "r"(bytes) : "memory");
}

}  // namespace jitscope::capture
