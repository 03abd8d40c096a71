#include "deno/tasks.h"

#include <array>

namespace jitscope::deno {
namespace {

// The virtual functions of v8::Task, in its order.
class Task {
 public:
  explicit Task(void (*callback)(void*)) : callback_(callback) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;
  virtual void run() { callback_(nullptr); }

 private:
  void (*callback_)(void*);
};

// V8's libc++ passes its smart pointers in registers, as if they were plain structures.
struct TaskRunner {
  struct Methods {
    std::array<const void*, 5> others;
    void (*post)(TaskRunner*, Task* owned, const void* source_location);
  };
  const Methods* methods;
};

struct SharedTaskRunner {
  TaskRunner* runner;
  void* counts;
};

struct Platform {
  struct Methods {
    std::array<const void*, 7> others;
    SharedTaskRunner (*foreground_runner)(Platform*, Isolate*, int priority);
  };
  const Methods* methods;
};

}  // namespace

// An interrupt reaches a thread that runs JavaScript, and a task wakes an idle event loop.
void interrupt(const Functions& v8, Isolate* isolate, void (*callback)(void*)) {
  constexpr int kUserBlocking = 2;
  v8.request_interrupt(
      isolate, [](Isolate* /*isolate*/, void* data) { reinterpret_cast<void (*)(void*)>(data)(nullptr); },
      reinterpret_cast<void*>(callback));
  auto* platform = static_cast<Platform*>(v8.platform());
  // Our reference is never released. That keeps one small runner for each address that an isolate has had.
  TaskRunner* runner = platform->methods->foreground_runner(platform, isolate, kUserBlocking).runner;
  const std::array<uint64_t, 4> no_location{};
  runner->methods->post(runner, new Task(callback), no_location.data());
}

}  // namespace jitscope::deno
