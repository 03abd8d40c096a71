// Rewrites the starts of functions that other threads may be running, in the way that Linux patches itself:
//
//  1. A breakpoint replaces the first byte. A thread that enters the function now waits in our handler.
//  2. A grace period lets every thread leave the bytes behind it.
//  3. Those bytes are written, and then the first.
//
// SIGTRAP has our handler only meanwhile. A thread that blocks SIGTRAP must not call these functions.

#include "common/live_writes.h"

#include <sched.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <vector>

#include "common/code_pages.h"
#include "common/grace_period.h"

namespace jitscope::runtimes {
namespace {

constexpr uint8_t kBreakpoint = 0xcc;

// Never freed, since a handler may still be reading it.
struct Breakpoints {
  std::vector<uint8_t*> places;
  struct sigaction programs_action {};
};

std::atomic<const Breakpoints*> breakpoints;

void on_breakpoint(int signal, siginfo_t* info, void* context) {
  const Breakpoints& known = *breakpoints.load();
  greg_t& pc = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  const struct sigaction& action = known.programs_action;
  const int saved_errno = errno;
  if (info->si_code == SI_KERNEL &&
      std::ranges::find(known.places, reinterpret_cast<uint8_t*>(pc - 1)) != known.places.end()) {
    --pc;
    sched_yield();
  } else if (action.sa_handler == SIG_DFL) {
    sigaction(signal, &action, nullptr);
    raise(signal);
  } else if (action.sa_handler != SIG_IGN) {
    (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(signal, info, context)
                                        : action.sa_handler(signal);
  }
  errno = saved_errno;
}

bool swap_code(std::span<const LiveWrite> writes) {
  std::vector<uint8_t> first_bytes;
  first_bytes.reserve(writes.size());
  for (const LiveWrite& write : writes)
    first_bytes.push_back(__atomic_exchange_n(write.function, kBreakpoint, __ATOMIC_SEQ_CST));
  synchronise_processors(writes.front().function);
  const bool is_clear = wait_for_grace_period();
  if (is_clear) {
    for (const LiveWrite& write : writes)
      std::copy(write.bytes.begin() + 1, write.bytes.end(), write.function + 1);
    synchronise_processors(writes.front().function);
  }
  for (size_t i = 0; i < writes.size(); ++i)
    __atomic_store_n(writes[i].function, is_clear ? writes[i].bytes[0] : first_bytes[i], __ATOMIC_SEQ_CST);
  synchronise_processors(writes.front().function);
  return is_clear;
}

}  // namespace

bool write_while_running(std::span<const LiveWrite> writes) {
  if (writes.empty()) return true;
  auto* known = new Breakpoints;
  for (const LiveWrite& write : writes) known->places.push_back(write.function);
  sigaction(SIGTRAP, nullptr, &known->programs_action);
  // An earlier call has left its handler, because a thread could still have been on its way there.
  if (known->programs_action.sa_sigaction == on_breakpoint) {
    const Breakpoints& earlier = *breakpoints.load();
    known->programs_action = earlier.programs_action;
    known->places.insert(known->places.end(), earlier.places.begin(), earlier.places.end());
  }
  breakpoints = known;

  struct sigaction own {};
  own.sa_sigaction = on_breakpoint;
  own.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  const auto unlock = [](const LiveWrite& write) {
    return protect_code({write.function, kPatchSize}, PROT_WRITE);
  };
  const bool is_written =
      sigaction(SIGTRAP, &own, nullptr) == 0 && std::ranges::all_of(writes, unlock) && swap_code(writes);
  for (const LiveWrite& write : writes) protect_code({write.function, kPatchSize}, 0);

  if (wait_for_grace_period() && sigaction(SIGTRAP, nullptr, &own) == 0 && own.sa_sigaction == on_breakpoint)
    sigaction(SIGTRAP, &known->programs_action, nullptr);
  return is_written;
}

}  // namespace jitscope::runtimes
