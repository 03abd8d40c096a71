// Gets between Dart's `main` and its VM. That calls the VM directly, so two functions are patched, each until
// its one call. An attach comes too late for that, and goes through attach/.

#include <dlfcn.h>
#include <jitscope/jitscope.h>

#include <cstring>
#include <string>
#include <vector>

#include "common/guard.h"
#include "common/heap_trace.h"
#include "common/patch.h"
#include "common/symbol_rules.h"
#include "common/warnings.h"
#include "dart/allocations/allocations.h"
#include "dart/attach/attachment.h"
#include "dart/calls/calls.h"
#include "dart/code/aot_snapshots.h"
#include "dart/code/awaiters.h"
#include "dart/code/code_observer.h"
#include "dart/code/compilation.h"
#include "dart/code/frame_hook.h"
#include "dart/engine/function_reader.h"
#include "dart/engine/isolates.h"
#include "dart/engine/vm.h"
#include "dart/engine/vm_symbols.h"
#include "dart/events/timeline.h"
#include "dart/heap_snapshots.h"
#include "dart/trace/trace_hooks.h"

namespace jitscope::dart {
namespace {

using runtimes::guard;
using runtimes::Patch;

Patch flags_patch;
Patch initialize_patch;
const char* vm_version = "";
bool has_collections = false;
bool is_traced = false;

void warn(const std::string& message, uint32_t unrecorded = 0) {
  jitscope_warn_unrecorded(message.c_str(), unrecorded);
}

// Adding flags here keeps them out of Platform.executableArguments, and so out of the program's children.
char* set_flags(int count, const char** given) {
  flags_patch.remove();
  std::vector<const char*> flags(given, given + count);
  guard([&] {
    has_collections = ask_for_events(vm_version, flags);
    add_call_flags(flags);
    is_traced = prepare_heap_trace(vm_version, flags);
  });
  return vm().set_flags(static_cast<int>(flags.size()), flags.data());
}

void observe_jit_code(CodeObserver*& observer) {
  const VmSymbols symbols;
  const bool is_tested = is_tested_version(vm_version);
  if (std::string refusal = read_functions_with(symbols); !refusal.empty()) {
    if (!is_tested) refusal = unknown_version(vm_version);
    warn(refusal + ", so functions have approximate names, and no tiers or files");
    refuse_calls(refusal);
  } else {
    if (!is_tested || !follow_compiler(symbols)) {
      warn((is_tested ? symbols.failure() : unknown_version(vm_version)) +
           ", so optimised code has lines only for its calls and checks");
    }
    trace_calls(symbols);
  }
  observer = chain_code_observer(observer);
}

void warn_of_unknown_parameters() {
  if (vm().is_precompiled()) return warn(unknown_version(vm_version) + ", so its isolates are not named");
  warn(unknown_version(vm_version) +
           ", so the recording has no compiles, moves or evictions, and its isolates and JIT code are not "
           "named",
       JITSCOPE_UNRECORDED_COMPILES | JITSCOPE_UNRECORDED_MOVES | JITSCOPE_UNRECORDED_EVICTIONS);
}

char* initialize(InitializeParams* params) {
  initialize_patch.remove();
  guard([&] {
    if (vm().is_precompiled()) announce_snapshots();
    install_frame_hook(vm().is_precompiled());
    if (vm().is_precompiled()) refuse_calls("this Dart program is compiled ahead of time");
    if (params->isolate_callbacks() == nullptr ||
        (!vm().is_precompiled() && params->code_observer() == nullptr))
      return warn_of_unknown_parameters();
    follow_isolates(*params->isolate_callbacks());
    if (!vm().is_precompiled()) observe_jit_code(*params->code_observer());
    offer_snapshots();
    if (!is_traced) sample_allocations(has_collections);
  });
  char* error = vm().initialize(params);
  if (is_traced) guard(begin_heap_trace);
  return error;
}

void describe_vm() {
  const VmSymbols symbols;
  const jitscope_binary binary{.struct_size = sizeof binary,
                               .address = reinterpret_cast<uint64_t>(vm().initialize),
                               .name = "[Dart VM]",
                               .symbol_file = symbols.empty() ? nullptr : symbols.path().c_str()};
  jitscope_binary_added(&binary);
  runtimes::classify(JITSCOPE_ACTIVITY_GC, "dart::",
                     {"Heap::Collect", "Scavenger", "ParallelScavengerTask", "GCMarker", "ConcurrentMarkTask",
                      "ParallelMarkTask", "ConcurrentSweeperTask", "ParallelSweepTask", "GCSweeper",
                      "GCCompactor", "CompactorTask", "GCIncrementalCompactor", "EpilogueTask"});
  runtimes::classify(
      JITSCOPE_ACTIVITY_COMPILE, "dart::",
      {"Compiler::", "CompileFunctionHelper", "CompileParsedFunctionHelper", "BackgroundCompiler::Run"});
  runtimes::classify(JITSCOPE_ACTIVITY_SDK, "", {kSdkCompilerName, kSdkServiceName});
  runtimes::explain("throwing exceptions. Throw fewer, or from nearer to the handler",
                    {"dart::DRT_Throw", "dart::DRT_ReThrow"});
}

// Returns whether more than native code can be recorded.
bool join(const char* version) {
  describe_vm();
  if (jitscope_attach("dart", version) != JITSCOPE_OK) return false;
  look_for_awaiters(version);
  if (!vm().is_complete) {
    runtimes::warn_only_native(unknown_version(version));
    runtimes::refuse_heap_trace(unknown_version(version));
  }
  return vm().is_complete;
}

void start_late() {
  const auto describe = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "Dart_VersionString"));
  const char* description = describe != nullptr ? describe() : "";
  const std::string version(description, std::strcspn(description, " "));
  if (join(version.c_str())) attach(version);
}

void start(const char* version) {
  if (!join(version)) return;
  vm_version = (new std::string(version))->c_str();
  if (!flags_patch.apply(vm().set_flags, set_flags) || !initialize_patch.apply(vm().initialize, initialize)) {
    runtimes::warn_only_native("the system does not let us patch Dart's start-up");
    runtimes::refuse_heap_trace("the system does not let us patch Dart");
  }
}

}  // namespace
}  // namespace jitscope::dart

extern "C" JITSCOPE_API void jitscope_dart_start(const char* version) {
  jitscope::runtimes::guard([&] { jitscope::dart::start(version); });
}

extern "C" JITSCOPE_API void jitscope_agent_attach() {
  jitscope::runtimes::guard(jitscope::dart::start_late);
}
extern "C" JITSCOPE_API void jitscope_agent_detach() { jitscope::dart::detach(); }
