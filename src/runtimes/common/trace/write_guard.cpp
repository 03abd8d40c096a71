#include "common/trace/write_guard.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <utility>

#include "common/trace/page_table.h"
#include "injection/preload_link.h"

namespace jitscope::runtimes {
namespace {

// Each run of protected pages costs two mappings, of the 65,530 that a process usually may have.
constexpr int64_t kMaxRuns = 12'000;
constexpr int64_t kMaxRunsAfterFaults = 16'000;

}  // namespace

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

// The protected pages of all guards.
struct GuardedPages {
  SpinLock lock;
  PageTable<WriteGuard*> guards;
  int64_t runs = 0;
  uint64_t openings = 0;
  struct sigaction next = {};  // The program's action.
  pid_t owner = getpid();
  decltype(PreloadLink::next_sigaction) real_sigaction = sigaction;

  int neighbours(uint64_t start, uint64_t end) const {
    return (guards.get(start - page_size()) != nullptr ? 1 : 0) + (guards.get(end) != nullptr ? 1 : 0);
  }

  bool open(uint64_t start, uint64_t end) {
    if (mprotect(reinterpret_cast<void*>(start), end - start, PROT_READ | PROT_WRITE) != 0) return false;
    runs += neighbours(start, end) - 1;
    ++openings;
    for (uint64_t page = start; page < end; page += page_size()) {
      WriteGuard* guard = std::exchange(guards[page], nullptr);
      --guard->protected_count_;
      guard->written_.push_back(page);
    }
    return true;
  }

  // This splits no mapping.
  bool open_run(uint64_t page) {
    uint64_t end = page;
    while (guards.get(page - page_size()) != nullptr) page -= page_size();
    while (guards.get(end) != nullptr) end += page_size();
    return open(page, end);
  }

  bool open(uint64_t page) {
    return (runs < kMaxRunsAfterFaults && open(page, page + page_size())) || open_run(page);
  }
};

namespace {

std::atomic<GuardedPages*> installed = nullptr;  // Never freed.

__attribute__((tls_model("initial-exec"))) thread_local uint64_t openings_at_last_fault = 0;

bool is_ours(GuardedPages& pages, const siginfo_t& info) {
  if (info.si_code != SEGV_ACCERR) return false;
  const uint64_t page = page_start(reinterpret_cast<uint64_t>(info.si_addr));
  const std::lock_guard lock(pages.lock);
  if (pages.guards.get(page) != nullptr) return pages.open(page);
  // Another thread may have opened it meanwhile. If not, the fault comes again.
  return std::exchange(openings_at_last_fault, pages.openings) != pages.openings;
}

struct sigaction exchange_next(const struct sigaction* action) {
  GuardedPages& pages = *installed;
  const struct sigaction wanted = action != nullptr ? *action : pages.next;
  const std::lock_guard lock(pages.lock);
  return action != nullptr ? std::exchange(pages.next, wanted) : pages.next;
}

void on_fault(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool is_handled = is_ours(*installed, *info);
  errno = saved_errno;
  if (is_handled) return;
  const struct sigaction next = exchange_next(nullptr);
  if (next.sa_handler == SIG_IGN && info->si_code <= 0) return;
  if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN) {
    installed.load()->real_sigaction(signal, &next, nullptr);
    if (info->si_code <= 0) raise(signal);  // A fault comes again by itself.
    return;
  }
  if (const struct sigaction none = {}; (next.sa_flags & SA_RESETHAND) != 0) exchange_next(&none);
  sigset_t mask;
  sigorset(&mask, &static_cast<ucontext_t*>(context)->uc_sigmask, &next.sa_mask);
  if ((next.sa_flags & SA_NODEFER) == 0) sigaddset(&mask, signal);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  if ((next.sa_flags & SA_SIGINFO) == 0) return next.sa_handler(signal);
  next.sa_sigaction(signal, info, context);
}

void install_before(const struct sigaction& next) {
  struct sigaction own = {};
  own.sa_sigaction = on_fault;
  own.sa_flags = SA_SIGINFO | SA_RESTART | (next.sa_flags & SA_ONSTACK);
  sigfillset(&own.sa_mask);
  installed.load()->real_sigaction(SIGSEGV, &own, nullptr);
}

// The child of a vfork shares our memory, but has actions of its own.
bool exchange_fault_action(const struct sigaction* action, struct sigaction* previous) {
  if (installed.load()->owner != getpid()) return false;
  const struct sigaction earlier = exchange_next(action);
  if (action != nullptr) install_before(*action);
  if (previous != nullptr) *previous = earlier;
  return true;
}

constexpr SignalHooks kFaultHooks{exchange_fault_action, [](const siginfo_t* /*info*/) { return false; }};

}  // namespace

void WriteGuard::install() {
  static std::once_flag once;
  std::call_once(once, [] {
    auto* pages = new GuardedPages;
    sigaction(SIGSEGV, nullptr, &pages->next);
    installed = pages;
    pthread_atfork(nullptr, nullptr, [] {
      installed.load()->lock.unlock();
      installed.load()->owner = getpid();
    });
    install_before(pages->next);
    if (auto* preload = static_cast<PreloadLink*>(dlsym(RTLD_DEFAULT, JITSCOPE_PRELOAD_LINK))) {
      pages->real_sigaction = preload->next_sigaction;
      __atomic_store_n(&preload->fault_hooks, &kFaultHooks, __ATOMIC_RELEASE);
    }
  });
}

bool WriteGuard::is_displaced() {
  struct sigaction first = {};
  return installed != nullptr && installed.load()->real_sigaction(SIGSEGV, nullptr, &first) == 0 &&
         first.sa_sigaction != on_fault;
}

bool WriteGuard::protect(uint64_t first_page, uint64_t count) {
  GuardedPages* pages = installed;
  if (pages == nullptr) return false;
  const uint64_t end = first_page + count * page_size();
  const std::lock_guard lock(pages->lock);
  const int more_runs = 1 - pages->neighbours(first_page, end);
  if (more_runs > 0 && pages->runs >= kMaxRuns) return false;
  if (const size_t needed = written_.size() + protected_count_ + count; needed > written_.capacity())
    written_.reserve(2 * needed);
  for (uint64_t page = first_page; page < end; page += page_size()) pages->guards[page] = this;
  protected_count_ += count;
  pages->runs += more_runs;
  // A failure can leave some of them protected.
  if (mprotect(reinterpret_cast<void*>(first_page), end - first_page, PROT_READ) != 0)
    pages->open_run(first_page);
  return true;
}

bool WriteGuard::is_protected(uint64_t page) const {
  return installed != nullptr && installed.load()->guards.get(page) == this;
}

void WriteGuard::open(uint64_t page) {
  if (!is_protected(page)) return;
  const std::lock_guard lock(installed.load()->lock);
  if (is_protected(page)) installed.load()->open(page);
}

void WriteGuard::open_run(uint64_t page) {
  if (!is_protected(page)) return;
  const std::lock_guard lock(installed.load()->lock);
  if (is_protected(page)) installed.load()->open_run(page);
}

const MappedVector<uint64_t>& WriteGuard::take_written() {
  if (installed == nullptr) return taken_;
  const std::lock_guard lock(installed.load()->lock);
  taken_.assign(written_.begin(), written_.end());
  written_.clear();
  return taken_;
}

}  // namespace jitscope::runtimes
