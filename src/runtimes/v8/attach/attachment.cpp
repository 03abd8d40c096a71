#include "v8/attach/attachment.h"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <system_error>
#include <thread>
#include <utility>

#include "common/allocations.h"
#include "common/patch.h"
#include "common/warnings.h"
#include "v8/attach/isolate_visits.h"
#include "v8/engine/engine_setup.h"
#include "v8/engine/hidden_symbols.h"
#include "v8/engine/machine_code.h"
#include "v8/engine/quiet_flags.h"
#include "v8/node_hooks.h"
#include "v8/snapshots/heap_snapshots.h"

namespace jitscope::v8 {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

// What only an attach needs of the public API.
struct ContextApi {
  bool find() {
    return v8::bind(entered_context, {"_ZN2v87Isolate28GetEnteredOrMicrotaskContextEv"}) &&
           v8::bind(enter, {"_ZN2v87Context5EnterEv"}) && v8::bind(exit, {"_ZN2v87Context4ExitEv"}) &&
           v8::bind(environment_of, {"_ZN4node21GetCurrentEnvironmentEN2v85LocalINS0_7ContextEEE"}) &&
           v8::bind(main_context_of, {"_ZN4node14GetMainContextEPNS_11EnvironmentE"}) &&
           v8::bind(add_cleanup_hook, {"napi_add_env_cleanup_hook"});
  }

  Handle (*entered_context)(Isolate*) = nullptr;
  void (*enter)(Handle context) = nullptr;
  void (*exit)(Handle context) = nullptr;
  Environment* (*environment_of)(Handle context) = nullptr;
  Handle (*main_context_of)(Environment*) = nullptr;
  int (*add_cleanup_hook)(NapiEnv*, void (*)(void*), void* data) = nullptr;
};

ContextApi contexts;
const HeapAccess* heap_access = nullptr;
std::atomic<bool> is_sampling = false;

// A worker may have entered CreateEnvironment before that was patched. Node runs JavaScript there before the
// environment has its realm, which is the first thing that GetMainContext reads. If that offset is unknown,
// this finds the vtable instead.
bool has_realm(const Environment* node) {
  const int32_t offset = offset_of_first_field(reinterpret_cast<const void*>(contexts.main_context_of));
  return *reinterpret_cast<const void* const*>(reinterpret_cast<const char*>(node) + offset) != nullptr;
}

// An interrupt may come in a context of node:vm, or in WebAssembly, which has none.
class MainContext {
 public:
  explicit MainContext(Environment* node) : context_(contexts.main_context_of(node)) {
    contexts.enter(context_);
  }
  MainContext(const MainContext&) = delete;
  MainContext& operator=(const MainContext&) = delete;
  ~MainContext() { contexts.exit(context_); }

 private:
  Handle context_;
};

void leave_recording(NodeThread& thread) {
  withdraw_snapshots();
  thread.agent->detach();
  thread.agent.reset();
}

bool join_recording(NodeThread& thread, Environment* node, uint64_t attachment) {
  if (thread.env == nullptr) {
    if (!thread.enter(node)) return false;
    // The thread may have entered FreeEnvironment before that was patched.
    contexts.add_cleanup_hook(
        thread.env, [](void* /*data*/) { NodeThread::current().end(); }, nullptr);
    jitscope_name_thread(gettid() == getpid() ? "main" : "worker");
  }
  thread.attachment = attachment;
  thread.agent = std::make_unique<IsolateAgent>(process().layout, thread.env, heap_access);
  thread.offer_snapshots();
  return true;
}

Progress list_some_code(NodeThread& thread) {
  // Once samples are being taken, they lack names for as long as the program runs between our visits.
  constexpr milliseconds kUsualVisit(4);
  constexpr milliseconds kUrgentVisit(30);
  CodeListing::Stage stage = thread.agent->list_code(kUsualVisit, CodeListing::Stage::done);
  if (stage < CodeListing::Stage::lines && is_sampling)
    stage = thread.agent->list_code(kUrgentVisit - kUsualVisit, CodeListing::Stage::lines);
  if (stage < CodeListing::Stage::lines) return Progress::started;
  thread.agent->begin_program(thread.env);
  return stage == CodeListing::Stage::done ? Progress::done : Progress::named;
}

// Brings the calling thread's isolate a step nearer to what the process should be doing now.
Progress visit() {
  NodeThread& thread = NodeThread::current();
  const uint64_t attachment = process().attachment;
  if (thread.agent && thread.attachment != attachment) leave_recording(thread);
  // The hooks look after a worker that is still starting.
  if (thread.has_ended || thread.is_starting || (thread.agent && thread.env == nullptr))
    return Progress::done;
  const Handle entered = contexts.entered_context(engine().current_isolate());
  Environment* node = thread.environment;
  if (node == nullptr && entered != nullptr) node = contexts.environment_of(entered);
  if (node == nullptr || !has_realm(node)) return Progress::done;

  const MainContext context(node);
  // Folding is compiled into the code, so the code must go when the setting changes.
  if (const bool is_paused = is_folding_paused();
      std::exchange(thread.has_unfolded_code, is_paused) != is_paused)
    heap_access->deoptimize_all();
  if (attachment == 0 || (!thread.agent && !join_recording(thread, node, attachment))) return Progress::done;
  return list_some_code(thread);
}

std::string node_version() {
  int (*get_version)(void* environment, const std::array<unsigned, 3>** version) = nullptr;
  std::array<void*, 128> blank_environment{};  // The function uses it only to clear the last error.
  const std::array<unsigned, 3>* number = nullptr;
  if (!v8::bind(get_version, {"napi_get_node_version"}) ||
      get_version(blank_environment.data(), &number) != 0)
    return {};
  const auto [major, minor, patch] = *number;
  return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(patch);
}

// Returns why the agent cannot work, or null.
const char* patch_node() {
  if (!contexts.find() || !find_isolates()) return "the isolates of this Node cannot be found";
  // Reading the symbol table takes a while, so it is done here and not in a pause of the program.
  std::string no_reason;
  if (find_layout(no_reason) != nullptr) {
    heap_access = HeapAccess::find();
    hidden_symbols();
  }
  const bool is_patched = runtimes::Patch::while_running([] {
    if (heap_access != nullptr) heap_access->patch_engine();
    return guard_isolates() && hook_node();
  });
  return is_patched ? nullptr : "this Node cannot be patched while it runs";
}

bool prepare_for_allocations() {
  static const bool is_patched = runtimes::Patch::while_running([] {
    AllocationSampler::patch_engine(process().layout != nullptr);
    return true;
  });
  if (!is_patched) return false;
  if (heap_access != nullptr && can_turn_off_quietly()) {
    pause_folding();
  } else {
    jitscope_warn(
        "this Node's optimised code allocates several objects at once, and the first gets the samples of "
        "all; "
        "start it under jitscope record to tell them apart");
  }
  return true;
}

void drive_in_background(uint64_t round) {
  try {
    std::thread([round] {
      pthread_setname_np(pthread_self(), "jitscope-code");
      drive_round(round);
    }).detach();
  } catch (const std::system_error&) {
    jitscope_warn("some code is not named: no thread could be started to list it");
  }
}

void wait_for_names(steady_clock::time_point start) {
  constexpr milliseconds kTimeForAnswers(500);
  constexpr milliseconds kTimeForNames(650);
  constexpr milliseconds kTimeForLines(250);
  if (wait_for_isolates(Progress::started, start + kTimeForAnswers) == Progress::silent) {
    jitscope_warn(
        "a JavaScript thread was blocked in native code at the attach, or got no CPU time; until it runs "
        "JavaScript again, its JavaScript frames have no names and its heap is in no snapshot");
  } else if (wait_for_isolates(Progress::named, start + kTimeForNames) < Progress::named) {
    jitscope_warn("sampling began before all existing code was listed, so the first samples may lack names");
  } else {
    wait_for_isolates(Progress::done, start + kTimeForLines);
  }
}

}  // namespace

void attach() {
  const auto start = steady_clock::now();
  Process& node = process();
  if (!node.is_attached) {
    node.is_attached = true;
    node.version = node_version();
    if (const char* problem = node.refusal.empty() ? patch_node() : nullptr) node.refusal = problem;
  }
  if (!node.join()) return;
  if (runtimes::wanted_sampling() && engine().has_sampler && !prepare_for_allocations()) {
    runtimes::warn_only_native("this Node cannot be patched for --allocs");
    return;
  }
  if (node.layout != nullptr && heap_access == nullptr) {
    jitscope_warn(
        "this Node is stripped of its symbols, so the attach walks the whole heap, and loops that were "
        "optimised "
        "while they ran have no names");
  }
  static uint64_t attachments = 0;
  is_sampling = false;
  node.attachment = ++attachments;
  const uint64_t round = begin_round(visit);
  ask_isolates();
  drive_in_background(round);
  wait_for_names(start);
  is_sampling = true;
}

void detach() {
  constexpr milliseconds kPatience(100);
  if (process().attachment.exchange(0) == 0) return;
  resume_folding();
  begin_round(visit);
  ask_isolates();
  wait_for_isolates(Progress::done, steady_clock::now() + kPatience);
}

}  // namespace jitscope::v8
