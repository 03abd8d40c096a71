#include "dart/heap_snapshots.h"

#include <dlfcn.h>

#include <csignal>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "common/guard.h"
#include "common/patch.h"
#include "common/snapshot.h"
#include "dart/engine/objects.h"
#include "dart/engine/vm.h"
#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {
namespace {

using runtimes::Patch;

struct Functions {
  char* (*write_snapshot)(void (*write)(void* context, uint8_t* bytes, intptr_t size, bool is_last),
                          void* context);
  void (*shut_down_isolate)();
  int64_t (*old_space_used)(IsolateGroup*);
  Handle (*run_loop)();
  // Dart_CreateIsolateInGroup needs a member of the group that is not running.
  Isolate* (*create_in_group)(IsolateGroup*, const char* name, char** error);
  // dart:io's exit(), which shuts no isolate down.
  void (*exit)(void* arguments);
  // Writes one object of a snapshot.
  void (*write_object)(void* writer, uint64_t object);
};

struct SnapshotState {
  Functions functions{};
  uint32_t finalizer_class = 0;
  uint32_t external_size = 0;  // Its offset in an object of that class.
  Patch loop_patch;
  Patch exit_patch;
  std::mutex mutex;
  IsolateGroup* group = nullptr;  // The main isolate's, while that runs.
};

SnapshotState* snapshot_state = nullptr;  // Never freed.
thread_local bool is_in_own_isolate = false;

// The VM's snapshot leaves out the native memory behind a NativeFinalizer, so we add it at the end.
thread_local std::vector<uint64_t>* finalizer_sizes = nullptr;

void write_object(void* writer, uint64_t object) {
  if (finalizer_sizes != nullptr && (object & 1) != 0 &&
      class_of(object) == snapshot_state->finalizer_class) {
    const auto size = value_at<uint64_t>(address_of(object) + snapshot_state->external_size);
    runtimes::guard([&] { finalizer_sizes->push_back(size); });
  }
  snapshot_state->functions.write_object(writer, object);
}

// docs/format.md has the layout.
void append_finalizer_sizes(runtimes::Snapshot& snapshot, const std::vector<uint64_t>& sizes) {
  constexpr std::string_view kMagic = "jitscope";
  const uint64_t count = sizes.size();
  if (count == 0) return;
  snapshot.bytes(kMagic.data(), kMagic.size());
  snapshot.bytes(&count, sizeof count);
  snapshot.bytes(sizes.data(), count * sizeof count);
}

// The calling thread must be in an isolate.
void take() {
  runtimes::Snapshot snapshot(JITSCOPE_SNAPSHOT_BYTES,
                              snapshot_state->functions.old_space_used(vm().current_group()) / 2);
  if (!snapshot) return;
  std::vector<uint64_t> sizes;
  finalizer_sizes = &sizes;
  vm().enter_scope();
  char* error = snapshot_state->functions.write_snapshot(
      [](void* context, uint8_t* bytes, intptr_t size, bool /*is_last*/) {
        static_cast<runtimes::Snapshot*>(context)->bytes(bytes, size);
        std::free(bytes);
      },
      &snapshot);
  vm().exit_scope();
  finalizer_sizes = nullptr;
  append_finalizer_sizes(snapshot, sizes);
  if (error != nullptr) snapshot.fail("the VM refused");
  std::free(error);
}

// The library's thread blocks all signals, but the heap tracer needs a fault to see a write.
void on_request() {
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
  const std::lock_guard lock(snapshot_state->mutex);
  if (snapshot_state->group != nullptr) take_snapshot_of(snapshot_state->group);
}

// The embedder runs `main` from here. Its other isolates have no loop of this kind.
Handle run_loop() {
  snapshot_state->loop_patch.remove();
  {
    const std::lock_guard lock(snapshot_state->mutex);
    snapshot_state->group = vm().current_group();
  }
  return snapshot_state->functions.run_loop();
}

void on_exit(void* arguments) {
  {
    const std::lock_guard lock(snapshot_state->mutex);
    snapshot_state->exit_patch.remove();
    if (snapshot_state->group != nullptr) take_snapshot_at_exit();
    snapshot_state->group = nullptr;
  }
  snapshot_state->functions.exit(arguments);
}

}  // namespace

bool prepare_snapshots(const VmSymbols& symbols) {
  Functions functions{};
  const auto find = [](auto& function, const char* name) {
    return bind(function, static_cast<const uint8_t*>(dlsym(RTLD_DEFAULT, name)));
  };
  if (vm().is_precompiled() || !find(functions.write_snapshot, "Dart_WriteHeapSnapshot") ||
      !find(functions.shut_down_isolate, "Dart_ShutdownIsolate") ||
      !find(functions.run_loop, "Dart_RunLoop") ||
      !find(functions.old_space_used, "Dart_IsolateGroupHeapOldUsedMetric")) {
    return false;
  }
  bind(functions.create_in_group, symbols.only("dart::CreateWithinExistingIsolateGroup").data());
  bind(functions.exit, symbols.only("dart::bin::Builtin_Process_Exit").data());
  snapshot_state = new SnapshotState{functions};
  if (decltype(&write_object) target = nullptr;
      symbols.find_class("FinalizerEntry", snapshot_state->finalizer_class) &&
      symbols.find_offset("FinalizerEntry::external_size", snapshot_state->external_size) &&
      bind(target, symbols.only("dart::Pass2Visitor::VisitObject").data()))
    Patch::wrap(target, write_object, snapshot_state->functions.write_object);
  return true;
}

void warn_of_no_snapshots() {
  jitscope_warn(vm().is_precompiled() ? "Dart's AOT runtime makes no heap snapshots; use `dart run`"
                                      : "this Dart makes no heap snapshots for us");
}

// Isolates of a group share a heap, so one of our own can stop the others and describe it.
void take_snapshot_of(IsolateGroup* group) {
  char* error = nullptr;
  is_in_own_isolate = true;
  if (snapshot_state->functions.create_in_group != nullptr &&
      snapshot_state->functions.create_in_group(group, "jitscope", &error) != nullptr) {
    runtimes::guard(take);
    snapshot_state->functions.shut_down_isolate();
  } else {
    runtimes::Snapshot(0, 0).fail("this Dart can make one only as its main isolate ends");
  }
  is_in_own_isolate = false;
  std::free(error);
}

void take_snapshot_at_exit() {
  if (snapshot_state != nullptr && vm().current_isolate() != nullptr &&
      jitscope_wants_snapshot_at_exit() != 0)
    runtimes::guard(take);
}

void offer_snapshots() {
  if (!prepare_snapshots(VmSymbols())) {
    if (jitscope_wants_snapshot_at_exit() != 0) warn_of_no_snapshots();
    return;
  }
  const Functions& functions = snapshot_state->functions;
  if (functions.exit != nullptr) snapshot_state->exit_patch.apply(functions.exit, on_exit);
  if (snapshot_state->loop_patch.apply(functions.run_loop, run_loop)) jitscope_set_snapshot_hook(on_request);
}

void before_main_ends() {
  if (snapshot_state == nullptr) return;
  const std::lock_guard lock(snapshot_state->mutex);
  if (std::exchange(snapshot_state->group, nullptr) != nullptr && jitscope_wants_snapshot_at_exit() != 0)
    take();
}

bool is_snapshot_thread() { return is_in_own_isolate; }

}  // namespace jitscope::dart
