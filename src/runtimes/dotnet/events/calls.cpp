#include "dotnet/events/calls.h"

#include <unordered_map>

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

uint64_t choose(FunctionId function, void* /*context*/, Bool* has_hooks) {
  const uint32_t id = id_of(function);
  *has_hooks = id != 0 ? 1 : 0;
  return id != 0 ? id : function;
}

// An inlined method has no hooks.
Result on_inlining(void* /*self*/, FunctionId /*caller*/, FunctionId callee, Bool* may_inline) {
  *may_inline = id_of(callee) == 0 ? 1 : 0;
  return 0;
}

// The functions whose `finally` blocks are running or whose handlers are about to, innermost last.
std::vector<uint32_t>& unwinding() {
  thread_local std::vector<uint32_t> functions;
  return functions;
}

Result on_unwinding(void* /*self*/, FunctionId function) {
  runtimes::guard([&] { unwinding().push_back(id_of(function)); });
  return 0;
}

Result on_catching(void* /*self*/) {
  if (!unwinding().empty()) unwinding().pop_back();
  return 0;
}

Result on_unwound(void* self) {
  if (!unwinding().empty() && unwinding().back() != 0) jitscope_dotnet_on_leave(unwinding().back());
  return on_catching(self);
}

}  // namespace

void trace_calls() {
  is_counts_only = jitscope_wants_counts_only() != 0;
  if (is_counts_only) runtimes::prepare_call_counters();
  set_callback(Callback::inlining, on_inlining);
  set_callback(Callback::unwinding_function, on_unwinding);
  set_callback(Callback::unwound_function, on_unwound);
  set_callback(Callback::catching, on_catching);
  const CallHook leave = is_counts_only ? [] {} : jitscope_dotnet_leave_stub;
  if (!kSetFunctionMapper(info, choose, nullptr) ||
      !watch(kWatchCalls | kWatchCompiler | (is_counts_only ? 0 : kWatchExceptions)) ||
      !kSetCallHooks(info, jitscope_dotnet_enter_stub, leave, leave))
    jitscope_warn("calls are not traced: .NET has hooks for one profiler, and the program has its own");
}

}  // namespace jitscope::dotnet

void jitscope_dotnet_on_enter(uint64_t value) {
  using namespace jitscope::dotnet;
  const auto id = static_cast<uint32_t>(value);
  if (is_counts_only) return jitscope::runtimes::count_call(id);
  (id & kResumes) == 0 ? jitscope_enter(id) : jitscope_reenter(id - kResumes);
}

void jitscope_dotnet_on_leave(uint64_t value) {
  jitscope_leave(static_cast<uint32_t>(value) & ~jitscope::dotnet::kResumes);
}
