#include "v8/attach/isolate_visits.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "v8/engine/heap.h"

namespace jitscope::v8 {
namespace {

// The start of node::NodePlatform, with its std::unordered_map as libstdc++ lays that out.
struct Platform {
  struct Entry {
    const Entry* next;
    Isolate* isolate;
    void* delegate;
    void* tasks;  // Null for an isolate that an addon runs by itself.
  };

  const void* const* vtable;
  pthread_mutex_t mutex;
  const void* buckets;
  size_t bucket_count;
  const Entry* first;
  size_t size;
};

// The virtual functions of v8::Task, in its order.
class VisitTask {
 public:
  VisitTask() = default;
  VisitTask(const VisitTask&) = delete;
  VisitTask& operator=(const VisitTask&) = delete;
  virtual ~VisitTask() = default;
  virtual void run();
};

struct IsolateState {
  Progress progress = Progress::silent;
  bool is_asked = false;
  bool has_interrupt = false;  // It is queued.
  bool has_task = false;
};

struct Visits {
  Platform* const* platform = nullptr;  // Node's variable.
  bool (*is_in_use)(Isolate*) = nullptr;
  // Before Node 24 it has no parameter for the caller's source location.
  void (*post_task)(void* tasks, std::unique_ptr<VisitTask>, const void* location) = nullptr;

  std::mutex mutex;  // Taken before the platform's.
  std::condition_variable changed;
  std::unordered_map<Isolate*, IsolateState> isolates;
  Progress (*visit)() = nullptr;
  uint64_t round = 0;
  bool has_shut_down = false;
};

Visits& visits() {
  static Visits& all = *new Visits;  // Workers can outlive static destructors.
  return all;
}

void answer(Isolate* isolate, bool IsolateState::*queued) {
  // V8 also takes interrupts while it parses or logs for a visit.
  static thread_local bool is_visiting = false;
  Visits& all = visits();
  std::unique_lock lock(all.mutex);
  auto state = all.isolates.find(isolate);
  if (state == all.isolates.end()) return;
  state->second.*queued = false;
  if (is_visiting || !state->second.is_asked) return;

  Progress progress = Progress::done;
  is_visiting = true;
  // A round that begins meanwhile finds the isolate asked already.
  for (uint64_t round = 0; std::exchange(round, all.round) != all.round; lock.lock()) {
    const auto visit = all.visit;
    lock.unlock();
    runtimes::guard([&] { progress = visit(); });
  }
  is_visiting = false;

  state = all.isolates.find(isolate);
  if (state == all.isolates.end()) return;
  state->second.progress = progress;
  state->second.is_asked = false;
  all.changed.notify_all();
}

void VisitTask::run() { answer(engine().current_isolate(), &IsolateState::has_task); }

void on_visit_interrupt(Isolate* isolate, void* /*data*/) { answer(isolate, &IsolateState::has_interrupt); }

// An isolate in the table has its memory, but may be unfinished or destroyed. One that a thread has entered
// is neither, and that thread must pass before_disposal() and our lock before this changes.
void ask_locked(Visits& all) {
  Platform* platform = all.has_shut_down ? nullptr : *all.platform;
  if (platform == nullptr) return;
  pthread_mutex_lock(&platform->mutex);
  runtimes::guard([&] {
    for (const Platform::Entry* entry = platform->first; entry != nullptr; entry = entry->next) {
      if (entry->tasks == nullptr || !all.is_in_use(entry->isolate)) continue;
      IsolateState& state = all.isolates[entry->isolate];
      if (state.progress == Progress::done || std::exchange(state.is_asked, true)) continue;
      if (!std::exchange(state.has_interrupt, true))
        engine().request_interrupt(entry->isolate, on_visit_interrupt, nullptr);
      const std::array<uint64_t, 4> no_location{};
      if (!std::exchange(state.has_task, true))
        all.post_task(entry->tasks, std::make_unique<VisitTask>(), no_location.data());
    }
  });
  pthread_mutex_unlock(&platform->mutex);
}

Progress least_progress(const Visits& all) {
  Progress least = Progress::done;
  for (const auto& [isolate, state] : all.isolates) least = std::min(least, state.progress);
  return least;
}

void before_disposal(const runtimes::Patch::Arguments& arguments) {
  const std::lock_guard lock(visits().mutex);
  visits().isolates.erase(reinterpret_cast<Isolate*>(arguments.registers[0]));
  visits().changed.notify_all();
}

void before_shutdown(const runtimes::Patch::Arguments& /*arguments*/) {
  const std::lock_guard lock(visits().mutex);
  visits().has_shut_down = true;
  visits().isolates.clear();
  visits().changed.notify_all();
}

bool is_plausible(const Platform& platform) {
  constexpr size_t kMostBuckets = 1 << 20;
  Platform::Entry entry{};
  return platform.mutex.__data.__kind == PTHREAD_MUTEX_DEFAULT && platform.bucket_count < kMostBuckets &&
         platform.size >= 1 && platform.size <= platform.bucket_count &&
         try_read(reinterpret_cast<uint64_t>(platform.first), &entry, sizeof entry);
}

}  // namespace

bool find_isolates() {
  constexpr size_t kVtableHeader = 2;
  constexpr size_t kWordsOfHolder = 8;
  Visits& all = visits();
  if (all.platform != nullptr) return true;
  const std::string post = "_ZN4node22PerIsolatePlatformData";
  const std::string task = "St10unique_ptrIN2v84TaskESt14default_deleteIS3_EE";
  Platform* const* holder = nullptr;
  const void* const* vtable = nullptr;
  if (engine().request_interrupt == nullptr || !v8::bind(holder, {"_ZN4node11per_process11v8_platformE"}) ||
      !v8::bind(vtable, {"_ZTVN4node12NodePlatformE"}) ||
      !v8::bind(all.is_in_use, {"_ZN2v87Isolate7IsInUseEv"}) ||
      !v8::bind(all.post_task, {(post + "8PostTaskE" + task).c_str(),
                                (post + "12PostTaskImplE" + task + "RKNS2_14SourceLocationE").c_str()})) {
    return false;
  }
  for (size_t i = 0; i < kWordsOfHolder && all.platform == nullptr; ++i) {
    Platform copy{};
    if (try_read(reinterpret_cast<uint64_t>(holder[i]), &copy, sizeof copy) &&
        copy.vtable == vtable + kVtableHeader && is_plausible(copy))
      all.platform = &holder[i];
  }
  return all.platform != nullptr;
}

bool guard_isolates() {
  const auto listen = [](const char* name, runtimes::Patch::Listener listener) {
    void* function = dlsym(RTLD_DEFAULT, name);
    return function == nullptr || runtimes::Patch::listen(function, listener);
  };
  return listen("_ZN2v87Isolate7DisposeEv", before_disposal) &&
         listen("_ZN2v87Isolate12DeinitializeEv", before_disposal) &&
         listen("_ZN4node12NodePlatform8ShutdownEv", before_shutdown);
}

uint64_t begin_round(Progress (*visit)()) {
  Visits& all = visits();
  const std::lock_guard lock(all.mutex);
  all.visit = visit;
  for (auto& [isolate, state] : all.isolates) state.progress = Progress::silent;
  all.changed.notify_all();
  return ++all.round;
}

void drive_round(uint64_t round) {
  // Samples wait for the names, but not for the lines.
  constexpr std::chrono::milliseconds kPauseForNames(1);
  constexpr std::chrono::milliseconds kPauseForLines(5);
  Visits& all = visits();
  const auto is_waiting_for_us = [](const auto& entry) {
    return entry.second.progress != Progress::done && !entry.second.is_asked;
  };
  const auto is_over = [&] { return all.round != round || least_progress(all) == Progress::done; };
  std::unique_lock lock(all.mutex);
  for (;;) {
    all.changed.wait(lock, [&] { return is_over() || std::ranges::any_of(all.isolates, is_waiting_for_us); });
    if (is_over()) return;
    const bool needs_names = std::ranges::any_of(all.isolates, [&](const auto& entry) {
      return is_waiting_for_us(entry) && entry.second.progress < Progress::named;
    });
    if (all.changed.wait_for(lock, needs_names ? kPauseForNames : kPauseForLines, is_over)) return;
    ask_locked(all);
  }
}

void ask_isolates() {
  const std::lock_guard lock(visits().mutex);
  ask_locked(visits());
}

Progress wait_for_isolates(Progress goal, std::chrono::steady_clock::time_point deadline) {
  Visits& all = visits();
  std::unique_lock lock(all.mutex);
  all.changed.wait_until(lock, deadline, [&] { return least_progress(all) >= goal; });
  return least_progress(all);
}

}  // namespace jitscope::v8
