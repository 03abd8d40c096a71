#include "capture/sampling/new_threads.h"

#include <pthread.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <vector>

#include "capture/sampling/cpu_sampler.h"
#include "capture/session/active_emitter.h"
#include "capture/session/preload.h"
#include "capture/session/threads.h"
#include "capture/session/wiped_on_fork.h"

namespace jitscope::capture {

struct NewThreads::Queue {
  static constexpr size_t kCapacity = 256;

  const pid_t process = getpid();
  std::atomic<bool> has_thread_ended = false;
  std::mutex mutex;
  std::condition_variable admitted;
  std::vector<pid_t> waiting;  // It never grows past its reserve, so a new thread allocates nothing.
  uint64_t arrivals = 0;
  uint64_t admissions = 0;
};

namespace {

// A thread that is not served by then runs on unsampled, rather than hold up the program.
constexpr std::chrono::milliseconds kLongestWait(20);

constinit WipedOnFork<NewThreads::Queue> current;

// A queue is never freed, since a thread may be about to join it. So all recordings of a process share one.
NewThreads::Queue& queue_of_process() {
  static NewThreads::Queue* queue = nullptr;
  if (queue == nullptr || queue->process != getpid()) queue = new NewThreads::Queue;
  return *queue;
}

void ring_control_bell() {
  if (const ActiveEmitter emitter; emitter) emitter->state().control_bell.ring();
}

bool wants_next() { return current.get() != nullptr && !is_helper_thread() && !is_starting_helper(); }

void on_end(void* /*value*/) {
  settle_own_thread();
  NewThreads::Queue* queue = current.get();
  if (queue != nullptr && !queue->has_thread_ended.exchange(true)) ring_control_bell();
}

void on_start() {
  NewThreads::Queue* queue = current.get();
  if (queue == nullptr) return;
  watch_end_of_own_thread();
  // The program may cancel the thread at once, and does not expect that to strike before its routine.
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  if (std::unique_lock lock(queue->mutex); queue->waiting.size() < NewThreads::Queue::kCapacity) {
    queue->waiting.push_back(gettid());
    const uint64_t turn = ++queue->arrivals;
    ring_control_bell();
    queue->admitted.wait_for(lock, kLongestWait, [&] { return queue->admissions >= turn; });
  }
  pthread_setcancelstate(cancel_state, nullptr);
}

constexpr ThreadHooks kThreadHooks{wants_next, on_start, announce_child};

}  // namespace

void announce_child() {
  if (current.get() == nullptr) return;
  const ActiveEmitter emitter;
  if (!emitter) return;
  ++emitter->state().children;
  emitter->state().call_recorder();
}

void watch_end_of_own_thread() {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, on_end) == 0;
  if (has_key) pthread_setspecific(key, &key);
}

NewThreads::NewThreads() : queue_(queue_of_process()) {
  const std::lock_guard lock(queue_.mutex);
  queue_.waiting.clear();
  queue_.waiting.reserve(Queue::kCapacity);
  queue_.admissions = queue_.arrivals;
  current.set(&queue_);
  PreloadLink* preload = find_preload();
  is_hooked_ = preload != nullptr && !has_thread_sanitizer();
  if (is_hooked_) __atomic_store_n(&preload->thread_hooks, &kThreadHooks, __ATOMIC_RELEASE);
}

NewThreads::~NewThreads() {
  current.set(nullptr);
  const std::lock_guard lock(queue_.mutex);
  queue_.admissions = UINT64_MAX;
  queue_.admitted.notify_all();
}

bool NewThreads::serve(const std::function<void(pid_t)>& admit) {
  std::unique_lock lock(queue_.mutex);
  const std::vector<pid_t> tids = queue_.waiting;
  queue_.waiting.clear();
  lock.unlock();
  for (const pid_t tid : tids) admit(tid);
  lock.lock();
  queue_.admissions += tids.size();
  queue_.admitted.notify_all();
  return queue_.has_thread_ended.exchange(false) || !tids.empty();
}

}  // namespace jitscope::capture
