#include "dotnet/events/calls.h"

#include <pthread.h>

#include <unordered_map>
#include <utility>

#include "base/immortal.h"
#include "common/call_counters.h"
#include "common/guard.h"
#include "dotnet/clr/info.h"
#include "dotnet/clr/profiler.h"
#include "dotnet/metadata/methods.h"

namespace jitscope::dotnet {
namespace {

// Added to the id of a state machine's MoveNext. The call is counted by the method that makes the machine.
constexpr uint32_t kResumes = 1U << 31;

struct Ids {
  std::mutex mutex;  // Never held while calling the runtime.
  std::unordered_map<FunctionId, uint32_t> by_function;
  uint64_t unloads = 0;  // When the map was last emptied.
};

Immortal<Ids> ids;
bool has_hooks = false;
bool is_counts_only = false;

uint32_t find_id(FunctionId function) {
  const Method method(function);
  if (method.name.empty() || method.is_machinery || (method.resumes && is_counts_only)) return 0;
  const jitscope_function described = method.function();
  const std::string_view file = method.lines.file;
  const bool is_runtimes = file.ends_with(".dll") && file.substr(file.rfind('/') + 1).starts_with("System.");
  uint32_t id = 0;
  if ((is_runtimes ? jitscope_wants_runtime_calls : jitscope_wants_calls)(&described) == 0 ||
      jitscope_function_id(&described, &id) != JITSCOPE_OK)
    return 0;
  return method.resumes ? id | kResumes : id;
}

// 0 if the function is not traced.
uint32_t id_of(FunctionId function) {
  uint32_t id = 0;
  runtimes::guard([&] {
    std::unique_lock lock(ids->mutex);
    if (const uint64_t count = unload_count(); std::exchange(ids->unloads, count) != count)
      ids->by_function.clear();
    if (const auto known = ids->by_function.find(function); known != ids->by_function.end())
      return void(id = known->second);
    lock.unlock();
    id = find_id(function);
    lock.lock();
    ids->by_function[function] = id;
  });
  return id;
}

uint64_t choose(FunctionId function, void* /*context*/, Bool* is_chosen) {
  const uint32_t id = id_of(function);
  *is_chosen = id != 0 ? 1 : 0;
  return id != 0 ? id : function;
}

// The calls that have not ended on one thread. A method that an exception leaves calls no hook, and the
// runtime's own callbacks miss some of those.
class OpenCalls {
 public:
  static OpenCalls* own() { return own_ != nullptr ? own_ : make_own(); }

  void enter(uint32_t id, uint64_t callers_sp) {
    unwind_to(callers_sp);
    calls_.push_back({id & ~kResumes, callers_sp});
    (id & kResumes) == 0 ? jitscope_enter(id) : jitscope_reenter(id - kResumes);
  }

  void leave(uint32_t id) {
    while (!calls_.empty() && pop() != (id & ~kResumes)) continue;
  }

  // Ends the calls that the frame with this stack pointer has made.
  void unwind_to(uint64_t sp) {
    while (!calls_.empty() && calls_.back().callers_sp <= sp) pop();
  }

 private:
  struct Call {
    uint32_t id;
    uint64_t callers_sp;
  };

  static OpenCalls* make_own() {
    static const pthread_key_t kKey = [] {
      pthread_key_t key = 0;
      pthread_key_create(&key, [](void* /*calls*/) { delete std::exchange(own_, nullptr); });
      return key;
    }();
    own_ = new OpenCalls;
    pthread_setspecific(kKey, own_);
    return own_;
  }

  uint32_t pop() {
    const uint32_t id = calls_.back().id;
    calls_.pop_back();
    jitscope_leave(id);
    return id;
  }

  __attribute__((tls_model("initial-exec"))) static inline thread_local OpenCalls* own_ = nullptr;
  std::vector<Call> calls_;
};

// A `catch` or a `finally` is about to run.
Result on_handler(void* /*self*/) {
  if (Handler handler{}; kGetHandler(info, &handler))
    runtimes::guard([&] { OpenCalls::own()->unwind_to(handler.sp); });
  return 0;
}

}  // namespace

bool is_traced(FunctionId function) { return has_hooks && id_of(function) != 0; }

void trace_calls() {
  is_counts_only = jitscope_wants_counts_only() != 0;
  if (is_counts_only) runtimes::prepare_call_counters();
  set_callback(Callback::running_finally, on_handler);
  set_callback(Callback::catching, on_handler);
  const CallHook leave = is_counts_only ? [] {} : jitscope_dotnet_leave_stub;
  has_hooks = kSetFunctionMapper(info, choose, nullptr) &&
              watch(kWatchCalls | (is_counts_only ? 0 : kWatchExceptions)) &&
              kSetCallHooks(info, jitscope_dotnet_enter_stub, leave, leave);
  if (!has_hooks)
    jitscope_warn("calls are not traced: .NET has hooks for one profiler, and the program has its own");
}

}  // namespace jitscope::dotnet

using namespace jitscope;

void jitscope_dotnet_on_enter(uint32_t id, uint64_t callers_sp) {
  if (dotnet::is_counts_only) return runtimes::count_call(id);
  runtimes::guard([&] { dotnet::OpenCalls::own()->enter(id, callers_sp); });
}

void jitscope_dotnet_on_leave(uint32_t id) {
  runtimes::guard([&] { dotnet::OpenCalls::own()->leave(id); });
}
