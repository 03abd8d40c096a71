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
  bind(found.set_timeline_callback, "Dart_SetTimelineRecorderCallback");
  bind(found.current_isolate, "Dart_CurrentIsolate");
  bind(found.current_group, "Dart_CurrentIsolateGroup");
  bind(found.enter_scope, "Dart_EnterScope");
  bind(found.exit_scope, "Dart_ExitScope");
  bind(found.debug_name, "Dart_DebugName");
  bind(found.string_to_text, "Dart_StringToCString");
  return found;
}

}  // namespace

const Vm& vm() {
  static const Vm instance = find_vm();
  return instance;
}

}  // namespace jitscope::dart
