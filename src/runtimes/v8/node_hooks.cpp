#include "v8/node_hooks.h"

#include <jitscope/jitscope.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "common/guard.h"
#include "common/heap_trace.h"
#include "common/patch.h"
#include "common/warnings.h"
#include "v8/calls/calls.h"
#include "v8/engine/engine_setup.h"
#include "v8/markers/loop_turns.h"
#include "v8/markers/user_timing.h"
#include "v8/modules/module_edits.h"
#include "v8/modules/vitest_maps.h"
#include "v8/snapshots/heap_snapshots.h"
#include "v8/trace/heap_trace.h"

namespace jitscope::v8 {
namespace {

using runtimes::Patch;

thread_local NodeThread this_thread;

void describe_engine() {
  process().layout = describe_code();
  if (process().is_attached) return;
  prepare_to_trace_calls();
  follow_user_timing();
  ask_vitest_for_source_maps();
}

// Joining starts threads, so it waits until Node does start: a browser that embeds Node also runs as
// sandboxed helpers, which must have none.
bool is_recording_javascript() {
  if (process().is_attached) return process().attachment != 0;
  static const bool has_joined = process().join();
  return has_joined && jitscope_is_recording() != 0;
}

// Returns whether the current isolate is the one that this thread records.
bool adopt_isolate() {
  const uint64_t attachment = process().attachment;
  if (!is_recording_javascript()) return false;
  if (!this_thread.agent && engine().current_isolate() != nullptr) {
    if (process().layout != nullptr && !process().is_attached) prepare_engine();
    this_thread.attachment = attachment;
    this_thread.has_unfolded_code = is_folding_paused();
    this_thread.agent = std::make_unique<IsolateAgent>(process().layout);
  }
  return this_thread.agent && this_thread.agent->isolate() == engine().current_isolate();
}

// A Node-API environment as an addon would get, or null.
NapiEnv* create_napi_env() {
  constexpr int kApiVersion = 8;
  static thread_local NapiEnv* created = nullptr;
  const Engine& v8 = engine();
  Isolate* isolate = v8.current_isolate();
  const Handle context = v8.current_context(isolate);
  if (context == nullptr) return nullptr;
  const Handle module = v8.new_object(isolate);
  const auto initialise = [](NapiEnv* env, Handle exports) {
    created = env;
    return exports;
  };
  v8.register_addon(module, module, context, initialise, kApiVersion);
  return std::exchange(created, nullptr);
}

void before_start(const Patch::Arguments& /*arguments*/) { runtimes::guard(is_recording_javascript); }

// Without a start-up snapshot, this runs the first JavaScript.
void before_new_context(const Patch::Arguments& /*arguments*/) { runtimes::guard(adopt_isolate); }

void before_create_environment(const Patch::Arguments& arguments) {
  constexpr uint64_t kNoThreadId = UINT64_MAX;
  const uint64_t thread_id = arguments.registers[5];
  this_thread.is_starting = this_thread.environment == nullptr;
  runtimes::guard([&] {
    if (adopt_isolate() && thread_id != kNoThreadId && gettid() != getpid())
      jitscope_name_thread(("worker " + std::to_string(thread_id)).c_str());
  });
}

void before_load_environment(const Patch::Arguments& arguments) {
  this_thread.is_starting = false;
  runtimes::guard([&] {
    if (this_thread.environment != nullptr || !adopt_isolate() ||
        !this_thread.enter(reinterpret_cast<Environment*>(arguments.registers[0])))
      return;
    this_thread.agent->begin_program(this_thread.env);
    this_thread.offer_snapshots();
    trace_calls(this_thread.env, process().layout != nullptr);
    apply_module_edits(this_thread.env);
    if (is_heap_traced()) start_heap_trace(this_thread.environment, this_thread.env, *process().layout);
  });
}

void before_free_environment(const Patch::Arguments& arguments) {
  if (reinterpret_cast<Environment*>(arguments.registers[0]) == this_thread.environment) this_thread.end();
}

// Hooks each of these overloads that exists. Returns false if there is none, or one cannot be patched.
bool hook(Patch::Listener listener, std::initializer_list<std::string> names) {
  bool found = false;
  for (const std::string& name : names) {
    void* function = dlsym(RTLD_DEFAULT, name.c_str());
    if (function != nullptr && !Patch::listen(function, listener)) return false;
    found |= function != nullptr;
  }
  return found;
}

}  // namespace

bool Process::join() {
  const jitscope_status status = jitscope_attach("node", version.c_str());
  if (status == JITSCOPE_SYSTEM_ERROR && !is_attached)
    std::fprintf(stderr, "jitscope: cannot record process %d: %s\n", getpid(), std::strerror(errno));
  if (status != JITSCOPE_OK) return false;
  if (gettid() == getpid()) jitscope_name_thread("main");
  if (!refusal.empty()) {
    runtimes::refuse_heap_trace(refusal);
    runtimes::warn_only_native(refusal);
    return false;
  }
  describe_engine();
  return true;
}

Process& process() {
  static Process& instance = *new Process;
  return instance;
}

NodeThread& NodeThread::current() { return this_thread; }

// A worker that is stopped early frees no environment, and its isolate is gone by now. On the main thread
// this is exit(), where V8 may still call the agent.
NodeThread::~NodeThread() {
  if (gettid() == getpid()) {
    [[maybe_unused]] const IsolateAgent* kept = agent.release();
  } else if (agent) {
    agent->abandon();
  }
}

bool NodeThread::enter(Environment* node) {
  env = create_napi_env();
  if (env == nullptr) return false;
  environment = node;
  has_ended = false;
  time_loop_turns(env);
  return true;
}

void NodeThread::offer_snapshots() const {
  v8::offer_snapshots(env, environment, gettid() != getpid() || process().command_line.is_package_manager,
                      process().layout != nullptr && !process().is_attached);
}

void NodeThread::end() {
  finish_heap_trace();
  end_snapshots();
  stop_tracing_calls();
  apply_module_edits(nullptr);
  time_loop_turns(nullptr);
  agent.reset();
  environment = nullptr;
  env = nullptr;
  has_ended = true;
}

// The end comes first, so that nothing begins that could not be ended.
bool hook_node() {
  const std::string load =
      "_ZN4node15LoadEnvironmentEPNS_11EnvironmentESt8functionIFN2v810MaybeLocalINS3_5ValueEEERKNS_";
  const std::string with_preload = "S2_IFvS1_NS3_5LocalIS5_EESD_EE";
  const std::string create =
      "_ZN4node17CreateEnvironmentEPNS_11IsolateDataEN2v85LocalINS2_7ContextEEERKSt6vectorINSt7__"
      "cxx1112basic_"
      "stringIcSt11char_traitsIcESaIcEEESaISC_EESG_NS_16EnvironmentFlags5FlagsENS_8ThreadIdESt10unique_"
      "ptrINS_"
      "21InspectorParentHandleESt14default_deleteISL_EE";
  if (!hook(before_free_environment, {"_ZN4node15FreeEnvironmentEPNS_11EnvironmentE"}) ||
      !hook(before_load_environment, {load + "26StartExecutionCallbackInfoEEE",
                                      load + "26StartExecutionCallbackInfoEEE" + with_preload,
                                      load + "36StartExecutionCallbackInfoWithModuleEEE" + with_preload})) {
    return false;
  }
  listen_to_polls();
  // These only make the recording begin sooner, and name the workers.
  hook(before_create_environment, {create + "St17basic_string_viewIcSA_E"}) ||
      hook(before_create_environment, {create});
  hook(before_new_context, {"_ZN4node10NewContextEPN2v87IsolateENS0_5LocalINS0_14ObjectTemplateEEE"});
  return true;
}

bool hook_start() { return hook(before_start, {"_ZN4node5StartEiPPc"}); }

}  // namespace jitscope::v8
