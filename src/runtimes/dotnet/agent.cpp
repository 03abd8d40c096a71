// The agent's two ways into .NET: around the host's call that starts the runtime, and by an attach. In both
// the runtime then loads the agent as a profiler. That is a secondary one unless calls are traced, so the
// user can have a profiler too.

#include <dlfcn.h>
#include <jitscope/jitscope.h>
#include <sys/auxv.h>

#include <utility>

#include "common/awaiters.h"
#include "common/guard.h"
#include "common/heap_trace.h"
#include "common/imports.h"
#include "common/warnings.h"
#include "dotnet/clr/diagnostic_port.h"
#include "dotnet/clr/info.h"
#include "dotnet/clr/profiler.h"
#include "dotnet/clr/runtime.h"
#include "dotnet/clr/start_up.h"
#include "dotnet/code/code_events.h"
#include "dotnet/code/native_code.h"
#include "dotnet/events/calls.h"
#include "dotnet/events/collections.h"
#include "dotnet/events/threads.h"
#include "dotnet/metadata/methods.h"
#include "dotnet/objects/allocations.h"
#include "dotnet/objects/heap_snapshots.h"

namespace jitscope::dotnet {
namespace {

constexpr unsigned kOldestVersion = 8;
constexpr unsigned kNewestVersion = 10;
constexpr std::string_view kExitMethod = "System.Environment.Exit";

using StartRuntime = Result(const char*, const char*, int, const char**, const char**, void**, unsigned*);

StartRuntime* real_start_runtime;
Result (*real_end_runtime)(void*, unsigned, int*);
void* hosts_library;
uint64_t main_session = 0;

bool wants_calls() { return jitscope_wants_calls(nullptr) != 0; }

Result on_event(void* /*self*/, void* /*provider*/, EventId id, uint32_t /*version*/,
                uint32_t /*schema_size*/, const char* /*schema*/, uint32_t size, const char* fields) {
  if (jitscope_is_recording() == 0) return 0;
  const Event event{id, cil::ByteReader(std::string_view(fields, size)), __builtin_frame_address(0)};
  runtimes::guard([&] {
    // A method gets its code just before its first call.
    if (on_code_event(event) == kExitMethod) snapshot_at_exit();
    on_allocation_event(event);
    on_heap_event(event);
  });
  return 0;
}

void listen(bool is_starting) {
  set_callback(Callback::event, on_event);
  watch(kWatchEvents);
  follow_modules();
  report_thread_names();
  report_collections();
  main_session = start_session(kJitEvents | kPrecompiledEvents | sample_allocations(is_starting));
}

// An inlined method has no hooks, and no event at its first call.
Result on_inlining(void* /*self*/, FunctionId /*caller*/, FunctionId callee, Bool* may_inline) {
  runtimes::guard([&] {
    const bool is_needed =
        is_traced(callee) || (jitscope_wants_snapshot_at_exit() != 0 && Method(callee).name == kExitMethod);
    *may_inline = is_needed ? 0 : 1;
  });
  return 0;
}

Result on_initialize(void* /*self*/, void* unknown) {
  if (!take_info(unknown)) return -1;
  runtimes::guard([] {
    if (wants_calls()) trace_calls();
    set_callback(Callback::inlining, on_inlining);
    if (wants_calls() || jitscope_wants_snapshot_at_exit() != 0) watch(kWatchCompiler);
    listen(true);
  });
  return 0;
}

Result on_initialize_for_attach(void* /*self*/, void* unknown) { return take_info(unknown) ? 0 : -1; }

Result on_is_secondary(void* /*self*/, Bool* is_secondary) {
  *is_secondary = real_start_runtime == nullptr || !wants_calls() || has_users_profiler() ? 1 : 0;
  return 0;
}

void give_up(const std::string& reason) {
  jitscope_set_frame_hook(nullptr);
  runtimes::warn_only_native(reason);
}

// Returns whether the process is being recorded, and its runtime is one that we know.
bool join_recording() {
  const bool is_known = runtime->major >= kOldestVersion && runtime->major <= kNewestVersion;
  if (is_known) describe_native_code();
  // The perf map of a native program is read, if the user has asked the runtime for one.
  if (jitscope_attach(is_known ? "dotnet" : "native", runtime->version.c_str()) != JITSCOPE_OK) return false;
  if (!is_known) {
    give_up("this is .NET " + (runtime->version.empty() ? "of an unknown version" : runtime->version) +
            ", and jitscope knows .NET 8, 9 and 10");
    return false;
  }
  runtimes::refuse_awaiters("jitscope does not follow them on .NET");
  runtimes::refuse_heap_trace(".NET does not report changes of references");
  set_callback(Callback::initialize, on_initialize);
  set_callback(Callback::initialize_for_attach, on_initialize_for_attach);
  set_callback(Callback::is_secondary, on_is_secondary);
  return true;
}

void finish_start() {
  if (main_session != 0) return offer_snapshots();
  give_up(".NET did not load jitscope's profiler, as when DOTNET_EnableDiagnostics is 0");
}

Result start_runtime(const char* host, const char* name, int count, const char** keys, const char** values,
                     void** handle, unsigned* domain) {
  bool is_joined = false;
  runtimes::guard([&] {
    runtime = new Runtime(hosts_library);
    is_joined = join_recording();
    // A call that the compiler turns into a jump would seem to come from the caller's caller.
    if (is_joined)
      load_profiler_at_start(wants_calls() && !has_users_profiler() ? "DOTNET_TailCallOpt=0" : nullptr);
  });
  jitscope_name_thread("main");
  const Result result = real_start_runtime(host, name, count, keys, values, handle, domain);
  if (!is_joined) return result;
  hide_added_variables();
  runtimes::guard(finish_start);
  return result;
}

Result end_runtime(void* handle, unsigned domain, int* status) {
  if (main_session != 0) runtimes::guard(snapshot_at_exit);
  return real_end_runtime(handle, domain, status);
}

// Stands in for dlsym in the host, which loads libhostfxr, which loads libhostpolicy, which loads the
// runtime.
void* find_for_host(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  const std::string_view wanted = name;
  if (symbol == nullptr) return nullptr;
  if (wanted.starts_with("hostfxr_") || wanted.starts_with("corehost_"))
    runtimes::replace_import(symbol, "dlsym", find_for_host);
  if (wanted == "coreclr_shutdown_2") {
    real_end_runtime = reinterpret_cast<decltype(real_end_runtime)>(symbol);
    return reinterpret_cast<void*>(end_runtime);
  }
  if (wanted != "coreclr_initialize") return symbol;
  hosts_library = library;
  real_start_runtime = reinterpret_cast<StartRuntime*>(symbol);
  return reinterpret_cast<void*>(start_runtime);
}

void attach() {
  void* library = dlopen("libcoreclr.so", RTLD_LAZY | RTLD_NOLOAD);
  if (runtime == nullptr) runtime = new Runtime(library != nullptr ? library : RTLD_DEFAULT);
  runtime->guard_fault_handler();
  if (!join_recording()) return;
  if (wants_calls())
    jitscope_warn("calls are not traced: .NET adds its hooks only if they are asked for as it starts");
  if (info == nullptr) load_profiler_now();
  if (info != nullptr) on_new_thread([] { listen(false); });
  if (main_session != 0) announce_existing_code();
  finish_start();
}

// The profiler stays loaded for the next attach, and gets no more callbacks.
void detach() {
  if (main_session == 0) return;
  on_new_thread([] { kStopSession(info, std::exchange(main_session, 0)); });
  unwatch_all();
  stop_allocations();
  forget_modules();
  forget_code();
}

}  // namespace
}  // namespace jitscope::dotnet

using namespace jitscope;

extern "C" JITSCOPE_API void jitscope_dotnet_start(const char* /*version*/) {
  runtimes::replace_import(reinterpret_cast<void*>(getauxval(AT_PHDR)), "dlsym", dotnet::find_for_host);
}

// NOLINTNEXTLINE(readability-identifier-naming): the runtime looks for this name.
extern "C" JITSCOPE_API dotnet::Result DllGetClassObject(const void* /*type*/, const void* /*interface*/,
                                                         void** factory) {
  *factory = dotnet::profiler_factory();
  return 0;
}

extern "C" JITSCOPE_API void jitscope_agent_attach() { runtimes::guard(dotnet::attach); }
extern "C" JITSCOPE_API void jitscope_agent_detach() { runtimes::guard(dotnet::detach); }
