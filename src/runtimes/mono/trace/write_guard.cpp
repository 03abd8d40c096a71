#include "mono/trace/write_guard.h"

#include <pthread.h>
#include <sched.h>
#include <ucontext.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <utility>

#include "mono/trace/page_table.h"

namespace jitscope::mono::write_guard {
namespace {

// Each run of protected pages costs two mappings, of the 65,530 that a process usually may have.
constexpr int64_t kMaxRuns = 12'000;
constexpr int64_t kMaxRunsAfterFaults = 16'000;

// A thread has all signals blocked while it holds this in the handler, so it is never stopped there.
class SpinLock {
 public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) sched_yield();
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

struct State {
  SpinLock lock;
  PageTable<bool> is_protected;
  int64_t runs = 0;
  size_t protected_count = 0;
  uint64_t openings = 0;
  MappedVector<uint64_t> written;  // It has room for all protected pages.
  MappedVector<uint64_t> taken;
  struct sigaction next = {};

  int neighbours(uint64_t start, uint64_t end) const {
    return (is_protected.get(start - kPageSize) ? 1 : 0) + (is_protected.get(end) ? 1 : 0);
  }

  bool open(uint64_t start, uint64_t end) {
    if (mprotect(reinterpret_cast<void*>(start), end - start, PROT_READ | PROT_WRITE) != 0) return false;
    runs += neighbours(start, end) - 1;
    ++openings;
    for (uint64_t page = start; page < end; page += kPageSize) {
      is_protected[page] = false;
      --protected_count;
      written.push_back(page);
    }
    return true;
  }

  // This splits no mapping.
  bool open_run(uint64_t page) {
    uint64_t end = page;
    while (is_protected.get(page - kPageSize)) page -= kPageSize;
    while (is_protected.get(end)) end += kPageSize;
    return open(page, end);
  }

  bool open(uint64_t page) {
    return (runs < kMaxRunsAfterFaults && open(page, page + kPageSize)) || open_run(page);
  }
};

State* state = nullptr;  // Never freed.

__attribute__((tls_model("initial-exec"))) thread_local uint64_t openings_at_last_fault = 0;

bool is_ours(const siginfo_t& info) {
  if (info.si_code != SEGV_ACCERR) return false;
  const uint64_t page = page_start(reinterpret_cast<uint64_t>(info.si_addr));
  const std::lock_guard lock(state->lock);
  if (state->is_protected.get(page)) return state->open(page);
  // Another thread may have opened it meanwhile. If not, the fault comes again.
  return std::exchange(openings_at_last_fault, state->openings) != state->openings;
}

void on_fault(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool is_handled = is_ours(*info);
  errno = saved_errno;
  if (is_handled) return;
  const struct sigaction& next = state->next;
  sigset_t mask;
  sigorset(&mask, &static_cast<ucontext_t*>(context)->uc_sigmask, &next.sa_mask);
  if ((next.sa_flags & SA_NODEFER) == 0) sigaddset(&mask, signal);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  next.sa_sigaction(signal, info, context);
}

}  // namespace

void install() {
  struct sigaction mono = {};
  if (sigaction(SIGSEGV, nullptr, &mono) != 0 || (mono.sa_flags & SA_SIGINFO) == 0) return;
  state = new State{.next = mono};
  pthread_atfork(nullptr, nullptr, [] { state->lock.unlock(); });
  struct sigaction own = {};
  own.sa_sigaction = on_fault;
  own.sa_flags = SA_SIGINFO | SA_RESTART | (mono.sa_flags & SA_ONSTACK);
  sigfillset(&own.sa_mask);
  sigaction(SIGSEGV, &own, nullptr);
}

bool is_displaced() {
  struct sigaction first = {};
  return state != nullptr && sigaction(SIGSEGV, nullptr, &first) == 0 && first.sa_sigaction != on_fault;
}

bool protect(uint64_t first_page, uint64_t count) {
  if (state == nullptr) return false;
  const uint64_t end = first_page + count * kPageSize;
  const std::lock_guard lock(state->lock);
  const int more_runs = 1 - state->neighbours(first_page, end);
  if (more_runs > 0 && state->runs >= kMaxRuns) return false;
  if (const size_t needed = state->written.size() + state->protected_count + count;
      needed > state->written.capacity())
    state->written.reserve(2 * needed);
  for (uint64_t page = first_page; page < end; page += kPageSize) state->is_protected[page] = true;
  state->protected_count += count;
  state->runs += more_runs;
  // A failure can leave some of them protected.
  if (mprotect(reinterpret_cast<void*>(first_page), end - first_page, PROT_READ) != 0)
    state->open_run(first_page);
  return true;
}

bool is_protected(uint64_t page) { return state != nullptr && state->is_protected.get(page); }

void open(uint64_t page) {
  if (state == nullptr) return;
  const std::lock_guard lock(state->lock);
  if (state->is_protected.get(page)) state->open(page);
}

void open_run(uint64_t page) {
  if (state == nullptr) return;
  const std::lock_guard lock(state->lock);
  if (state->is_protected.get(page)) state->open_run(page);
}

const MappedVector<uint64_t>& take_written() {
  static const MappedVector<uint64_t> kNone;
  if (state == nullptr) return kNone;
  const std::lock_guard lock(state->lock);
  state->taken.assign(state->written.begin(), state->written.end());
  state->written.clear();
  return state->taken;
}

}  // namespace jitscope::mono::write_guard
