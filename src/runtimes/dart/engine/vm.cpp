#include "dart/engine/vm.h"

#include <dlfcn.h>

namespace jitscope::dart {
namespace {

Vm find_vm() {
  Vm found{.is_complete = true};
  const auto bind = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, name));
    if (function == nullptr) found.is_complete = false;
  };
  bind(found.set_flags, "Dart_SetVMFlags");
  bind(found.initialize, "Dart_Initialize");
  bind(found.is_precompiled, "Dart_IsPrecompiledRuntime");
  bind(found.current_isolate, "Dart_CurrentIsolate");
  bind(found.current_group, "Dart_CurrentIsolateGroup");
  bind(found.enter_scope, "Dart_EnterScope");
  bind(found.exit_scope, "Dart_ExitScope");
  bind(found.debug_name, "Dart_DebugName");
  bind(found.string_to_text, "Dart_StringToCString");
  found.set_timeline_callback = reinterpret_cast<decltype(found.set_timeline_callback)>(
      dlsym(RTLD_DEFAULT, "Dart_SetTimelineRecorderCallback"));
  return found;
}

}  // namespace

// Until version 11, two pointers to a snapshot come first.
IsolateCallbacks* InitializeParams::isolate_callbacks() {
  if (version < 5 || version > 11) return nullptr;
  return reinterpret_cast<IsolateCallbacks*>(this + (version < 11 ? 3 : 1));
}

CodeObserver** InitializeParams::code_observer() {
  constexpr size_t kWordsAfterCallbacksStart = 14;
  if (version < 7 || isolate_callbacks() == nullptr) return nullptr;
  return reinterpret_cast<CodeObserver**>(isolate_callbacks()) + kWordsAfterCallbacksStart;
}

bool is_tested_version(std::string_view version) {
  return version.starts_with("3.11.") || version.starts_with("3.12.");
}

std::string unknown_version(std::string_view version) {
  return "Dart " + std::string(version) + " is not a version that we know";
}

const Vm& vm() {
  static const Vm instance = find_vm();
  return instance;
}

}  // namespace jitscope::dart
