#include "dart/attach/attachment.h"

#include <dlfcn.h>
#include <jitscope/jitscope.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

#include "common/allocations.h"
#include "common/patch.h"
#include "dart/attach/isolate_groups.h"
#include "dart/code/aot_snapshots.h"
#include "dart/code/code_observer.h"
#include "dart/code/frame_hook.h"
#include "dart/engine/function_reader.h"
#include "dart/heap_snapshots.h"

namespace jitscope::dart {
namespace {

using runtimes::Patch;

std::atomic<bool> is_attached = false;
bool has_own_observers = false;  // The VM takes them only as it starts.
void (*notify_all)(const char* name, uintptr_t start, uintptr_t prologue, uintptr_t size, bool is_optimized,
                   const void* comments) = nullptr;

bool on_are_active() { return has_own_observers || is_attached; }

void on_notify_all(const char* name, uintptr_t start, uintptr_t prologue, uintptr_t size, bool is_optimized,
                   const void* comments) {
  if (is_attached) observe_code(name, start, size);
  notify_all(name, start, prologue, size, is_optimized, comments);
}

// The program's end waits while we are inside the VM.
struct Ending {
  std::mutex mutex;
  bool has_begun = false;
};

Ending& ending() {
  static Ending& instance = *new Ending;  // The VM's threads outlive exit handlers.
  return instance;
}

void before_exit(const Patch::Arguments& /*arguments*/) {
  const std::lock_guard lock(ending().mutex);
  if (is_attached && !ending().has_begun) take_snapshot_at_exit();
  ending().has_begun = true;
}

// The embedder ends the main isolate on the process's first thread.
void before_isolate_ends(const Patch::Arguments& arguments) {
  if (gettid() == getpid()) before_exit(arguments);
}

void on_late_request() {
  const std::lock_guard lock(ending().mutex);
  IsolateGroup* first = nullptr;
  if (!ending().has_begun)
    for_each_group([&](IsolateGroup* group) { first = first != nullptr ? first : group; });
  if (first != nullptr) take_snapshot_of(first);
}

// Returns why it cannot be done, or "".
std::string patch_vm(const std::string& version) {
  if (!is_tested_version(version)) return unknown_version(version);
  const VmSymbols symbols;
  std::string refusal;
  const bool is_patched = Patch::while_running([&] {
    refusal = read_functions_with(symbols);
    if (!refusal.empty()) return false;
    decltype(&on_are_active) are_active = nullptr;
    decltype(&on_notify_all) notify = nullptr;
    void* exit = nullptr;
    void* shut_down = dlsym(RTLD_DEFAULT, "Dart_ShutdownIsolate");
    if (!find_isolate_groups(symbols) || shut_down == nullptr ||
        !dart::bind(are_active, symbols.only("dart::CodeObservers::AreActive").data()) ||
        !dart::bind(notify, symbols.only("dart::CodeObservers::NotifyAll").data()) ||
        !dart::bind(exit, symbols.only("dart::bin::Builtin_Process_Exit").data())) {
      refusal = symbols.failure();
      return false;
    }
    has_own_observers = are_active();
    if (prepare_snapshots(symbols)) jitscope_set_snapshot_hook(on_late_request);
    return Patch::wrap(notify, on_notify_all, notify_all) && Patch().apply(are_active, on_are_active) &&
           Patch::listen(shut_down, before_isolate_ends) && Patch::listen(exit, before_exit);
  });
  return is_patched || !refusal.empty() ? refusal : "the system does not let us patch Dart";
}

void observe_jit(const std::string& version) {
  static const std::string& refusal = *new std::string(patch_vm(version));
  if (!refusal.empty()) {
    jitscope_warn_unrecorded((refusal + ", so after an attach its JIT code has no names").c_str(),
                             JITSCOPE_UNRECORDED_EVENTS);
    return;
  }
  is_attached = true;
  const std::lock_guard lock(ending().mutex);
  if (!ending().has_begun) observe_existing_code([] { for_each_group(notify_of_existing_code); });
}

}  // namespace

void attach(const std::string& version) {
  jitscope_warn_unrecorded(
      "Dart reports collections, deopts and isolates only if it is asked before it starts, so a recording "
      "made "
      "by an attach has none",
      JITSCOPE_UNRECORDED_COLLECTIONS | JITSCOPE_UNRECORDED_DEOPTS);
  if (runtimes::wanted_sampling()) {
    jitscope_warn(
        "allocations are not recorded after an attach to Dart; start the program under jitscope record");
  }
  install_frame_hook(vm().is_precompiled());
  if (!vm().is_precompiled()) return observe_jit(version);
  announce_snapshots();
  if (jitscope_wants_snapshot_at_exit() != 0) warn_of_no_snapshots();
}

void detach() { is_attached = false; }

}  // namespace jitscope::dart
