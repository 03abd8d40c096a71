#include "capture/session/threads.h"

#include <dirent.h>
#include <pthread.h>
#include <sys/prctl.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include "base/descriptor.h"
#include "base/immortal.h"
#include "base/proc_text.h"
#include "capture/session/thread_flag.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): ThreadSanitizer's name.
extern "C" __attribute__((weak, visibility("default"))) void __tsan_init();

namespace jitscope::capture {
namespace {

struct Helpers {
  std::mutex mutex;
  std::vector<pid_t> tids;
  Nanos ended_cpu = 0;
};

constinit Immortal<Helpers> helpers;
using InHelper = ThreadFlag<Helpers>;
using WithOwnTable = ThreadFlag<Descriptors>;

// Lives on the starting thread's stack until `taken` is set.
struct Handover {
  const char* name;
  Descriptors descriptors;
  int given;
  std::function<void()> body;
  std::mutex mutex;
  std::condition_variable changed;
  bool taken = false;
  bool has_own_table = false;
};

using StartingHelper = ThreadFlag<Handover>;

// Keeps only `fd`. Fails before Linux 5.9.
bool take_own_descriptor_table(int fd) {
  // ThreadSanitizer would take equal numbers in two tables for one descriptor, and report races on it.
  if (has_thread_sanitizer() || close_range(fd + 1, ~0U, CLOSE_RANGE_UNSHARE) != 0) return false;
  if (fd > 0) close_range(0, fd - 1, 0);
  return true;
}

// Lists the calling thread while it exists.
class Listing {
 public:
  explicit Listing(const char* name) {
    prctl(PR_SET_NAME, name);
    const std::lock_guard lock(helpers->mutex);
    helpers->tids.push_back(gettid());
  }
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  ~Listing() {
    const std::lock_guard lock(helpers->mutex);
    std::erase(helpers->tids, gettid());
    helpers->ended_cpu += now(CLOCK_THREAD_CPUTIME_ID);
  }

 private:
  InHelper in_helper_;
};

void run_body(Handover& handover, bool has_own_table) {
  const std::function<void()> body = std::move(handover.body);
  {
    const std::lock_guard lock(handover.mutex);
    handover.has_own_table = has_own_table;
    handover.taken = true;
    handover.changed.notify_one();
  }
  std::optional<WithOwnTable> with_own_table;
  if (has_own_table) with_own_table.emplace();
  body();
}

void* run_with_own_table(void* argument) {
  auto& handover = *static_cast<Handover*>(argument);
  const Listing listing(handover.name);
  run_body(handover, take_own_descriptor_table(handover.given));
  return nullptr;
}

// The last thread of a process runs exit(), which needs the program's descriptors to flush its output. So a
// helper with a table of its own is outlived by one that only waits for it.
void* run_helper(void* argument) {
  auto& handover = *static_cast<Handover*>(argument);
  const Listing listing(handover.name);
  pthread_t inner{};
  if (handover.descriptors == Descriptors::own &&
      pthread_create(&inner, nullptr, run_with_own_table, argument) == 0) {
    pthread_join(inner, nullptr);
  } else {
    run_body(handover, false);
  }
  return nullptr;
}

}  // namespace

int start_helper(const char* name, Descriptors descriptors, int given, std::function<void()> body) {
  {
    constexpr size_t kMoreThanEverRun = 16;  // So that the new thread cannot fail to list itself.
    const std::lock_guard lock(helpers->mutex);
    helpers->tids.reserve(kMoreThanEverRun);
  }
  Handover handover{name, descriptors, given, std::move(body)};
  const StartingHelper starting;
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run_helper, &handover);
  pthread_attr_destroy(&attributes);
  if (error != 0) return error;

  std::unique_lock lock(handover.mutex);
  handover.changed.wait(lock, [&] { return handover.taken; });
  if (handover.has_own_table && given >= 0) close(given);
  return 0;
}

bool is_helper_thread() { return InHelper::is_set(); }

bool has_own_descriptors() { return WithOwnTable::is_set(); }

bool has_thread_sanitizer() { return __tsan_init != nullptr; }

bool is_starting_helper() { return StartingHelper::is_set(); }

std::optional<std::vector<pid_t>> list_program_threads() {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir("/proc/self/task"), closedir);
  if (!directory) return std::nullopt;
  std::vector<pid_t> tids;
  while (const dirent* entry = readdir(directory.get())) {
    const auto tid = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (tid > 0) tids.push_back(tid);
  }
  std::sort(tids.begin(), tids.end());
  const std::lock_guard lock(helpers->mutex);
  for (const pid_t helper : helpers->tids) std::erase(tids, helper);
  return tids;
}

// A main thread that has ended stays listed, as a zombie.
bool have_all_ended(const std::vector<pid_t>& tids) {
  if (tids.size() != 1) return tids.empty();
  return ProcStat(read_task_file(tids[0], "stat")).is_zombie();
}

bool has_program_ended() {
  const auto tids = list_program_threads();
  return tids && have_all_ended(*tids);
}

Nanos program_cpu() {
  const std::lock_guard lock(helpers->mutex);
  Nanos own = helpers->ended_cpu;
  for (const pid_t helper : helpers->tids) own += now(cpu_clock_of(helper));
  return std::max(now(CLOCK_PROCESS_CPUTIME_ID), own) - own;
}

std::string read_task_file(pid_t tid, const char* name) {
  return read_file("/proc/self/task/" + std::to_string(tid) + '/' + name).value_or("");
}

void forget_helpers_after_fork() { helpers.start_afresh(); }

}  // namespace jitscope::capture
