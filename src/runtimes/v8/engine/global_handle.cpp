#include "v8/engine/global_handle.h"

namespace jitscope::v8 {
namespace {

struct HandleFunctions {
  HandleFunctions() {
    bind(globalize, {"_ZN2v812api_internal18GlobalizeReferenceEPNS_8internal7IsolateEm"}) ||
        bind(globalize_handle, {"_ZN2v812api_internal18GlobalizeReferenceEPNS_8internal7IsolateEPm"});
    bind(dispose, {"_ZN2v812api_internal13DisposeGlobalEPm"});
  }

  Tagged* (*globalize)(Isolate*, Tagged object) = nullptr;
  Tagged* (*globalize_handle)(Isolate*, Handle) = nullptr;  // In its place, before V8 12.
  void (*dispose)(Tagged* handle) = nullptr;
};

const HandleFunctions& handle_functions() {
  static const HandleFunctions functions;
  return functions;
}

}  // namespace

bool has_global_handles() {
  const HandleFunctions& v8 = handle_functions();
  return (v8.globalize != nullptr || v8.globalize_handle != nullptr) && v8.dispose != nullptr;
}

Tagged* new_global_handle(Isolate* isolate, Tagged object) {
  const HandleFunctions& v8 = handle_functions();
  return v8.globalize != nullptr ? v8.globalize(isolate, object) : v8.globalize_handle(isolate, &object);
}

void dispose_global_handle(Tagged* handle) { handle_functions().dispose(handle); }

}  // namespace jitscope::v8
