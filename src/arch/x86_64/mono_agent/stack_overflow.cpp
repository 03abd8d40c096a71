#include "mono/stack_overflow.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/object.h>
#include <mono/metadata/profiler.h>
#include <pthread.h>
#include <ucontext.h>
#include <unwind.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <utility>

#include "arch/machine.h"
#include "base/thread_stack.h"

// Where the probe goes on after its read.
extern "C" void jitscope_probe_stack_end();

namespace jitscope::mono {
namespace {

struct sigaction monos_action;
pthread_t first_thread;
uintptr_t
    first_stack_end;  // Once the guard is mapped, libc takes that for the end of the main thread's stack.

// 0 if it is unknown.
uintptr_t own_stack_end() { return reinterpret_cast<uintptr_t>(thread_stack().data()); }

// The guard is open while an overflow is being handled, and then the probe can reach below it.
bool is_in_guard(const void* address) {
  constexpr uintptr_t kGuardSize = 32768;
  const uintptr_t end = pthread_self() == first_thread ? first_stack_end : own_stack_end();
  return reinterpret_cast<uintptr_t>(address) - end - page_size() < kGuardSize;
}

// Gives `context` the pc, stack pointer and callee-saved registers that the unwinder has found for `frame`.
void set_frame(mcontext_t& context, _Unwind_Context* frame) {
  // Each with its DWARF number.
  constexpr std::array<std::pair<int, int>, 6> kSaved = {
      {{REG_RBX, 3}, {REG_RBP, 6}, {REG_R12, 12}, {REG_R13, 13}, {REG_R14, 14}, {REG_R15, 15}}};
  context.gregs[REG_RIP] = static_cast<greg_t>(_Unwind_GetIP(frame));
  context.gregs[REG_RSP] = static_cast<greg_t>(_Unwind_GetCFA(frame));
  for (const auto& [own, dwarf] : kSaved)
    context.gregs[own] = static_cast<greg_t>(_Unwind_GetGR(frame, dwarf));
}

struct Search {
  bool has_passed_probe = false;
  bool is_managed = false;
  mcontext_t registers;
};

_Unwind_Reason_Code note_frame(_Unwind_Context* frame, void* argument) {
  Search& search = *static_cast<Search*>(argument);
  const uintptr_t pc = _Unwind_GetIP(frame);
  if (!search.has_passed_probe) {
    search.has_passed_probe = pc == reinterpret_cast<uintptr_t>(jitscope_probe_stack);
    return _URC_NO_REASON;
  }
  set_frame(search.registers, frame);
  search.is_managed = mono_jit_info_table_find(mono_domain_get(), reinterpret_cast<void*>(pc)) != nullptr;
  return search.is_managed ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

// At the probe the thread holds no lock, so this may call what a handler usually may not.
void on_fault(int signal, siginfo_t* info, void* context) {
  mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
  if (registers.gregs[REG_RIP] == reinterpret_cast<greg_t>(jitscope_probe_stack)) {
    Search search{.registers = registers};
    if (is_in_guard(info->si_addr)) _Unwind_Backtrace(note_frame, &search);
    if (!search.is_managed) {
      registers.gregs[REG_RIP] = reinterpret_cast<greg_t>(jitscope_probe_stack_end);
      return;
    }
    registers = search.registers;
  }
  monos_action.sa_sigaction(signal, info, context);
}

void install(MonoProfiler* /*profiler*/) {
  if (sigaction(SIGSEGV, nullptr, &monos_action) != 0 || (monos_action.sa_flags & SA_SIGINFO) == 0) return;
  struct sigaction own = monos_action;
  own.sa_sigaction = on_fault;
  sigaction(SIGSEGV, &own, nullptr);
}

}  // namespace

void forward_stack_overflows() {
  first_thread = pthread_self();
  first_stack_end = own_stack_end();
  mono_profiler_set_runtime_initialized_callback(mono_profiler_create(nullptr), install);
}

}  // namespace jitscope::mono
