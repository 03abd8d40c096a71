// The agent's two ways into a JVM: around the launcher's call that creates it, and by an attach. In both it
// asks the running JVM for JVMTI, so the JVM gets no option and does not know of an agent.

#include <dlfcn.h>
#include <jitscope/jitscope.h>

#include <cstring>

#include "common/awaiters.h"
#include "common/guard.h"
#include "common/heap_trace.h"
#include "common/imports.h"
#include "common/warnings.h"
#include "jvm/engine/layout.h"
#include "jvm/events/collections.h"
#include "jvm/events/compiles.h"
#include "jvm/events/native_code.h"
#include "jvm/events/threads.h"
#include "jvm/frames/frame_hook.h"
#include "jvm/objects/allocations.h"
#include "jvm/objects/heap_snapshots.h"
#include "jvm/vm.h"

namespace jitscope::jvm {
namespace {

decltype(JNI_CreateJavaVM)* real_create_vm;
void* launchers_library;

// Returns whether the process is being recorded, and its JVM is one that we know.
bool join_recording(void* library) {
  static const std::string refusal = find_layout((vm = new Vm(library))->structs);
  describe_native_code();
  if (refusal.empty()) jitscope_set_frame_hook(on_frame);
  // The perf map of a native program is read, if the user has asked the JVM for one.
  if (jitscope_attach(refusal.empty() ? "java" : "native", version_of(vm->structs).c_str()) != JITSCOPE_OK)
    return false;
  if (!refusal.empty()) {
    runtimes::warn_only_native(refusal);
    return false;
  }
  runtimes::refuse_awaiters("jitscope does not follow them on the JVM");
  runtimes::refuse_heap_trace("the JVM does not report changes of references");
  if (jitscope_wants_calls(nullptr) != 0) jitscope_warn("calls are not traced on the JVM");
  return true;
}

void listen(JNIEnv* jni) {
  report_compiles();
  report_collections();
  sample_allocations(jni);
  offer_snapshots();
}

jint JNICALL create_vm(JavaVM** java, void** jni, void* arguments) {
  bool is_joined = false;
  runtimes::guard([&] { is_joined = join_recording(launchers_library); });
  jitscope_name_thread("main");
  const jint result = real_create_vm(java, jni, arguments);
  if (result != JNI_OK || !is_joined) return result;
  vm->java = *java;
  runtimes::guard([&] {
    report_thread_names();
    listen(static_cast<JNIEnv*>(*jni));
  });
  return result;
}

// Stands in for the launcher's dlsym.
void* find_for_launcher(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr || std::strcmp(name, "JNI_CreateJavaVM") != 0) return symbol;
  launchers_library = library;
  real_create_vm = reinterpret_cast<decltype(real_create_vm)>(symbol);
  return reinterpret_cast<void*>(create_vm);
}

void attach() {
  void* library = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr || !join_recording(library)) return;
  const auto find_vms =
      reinterpret_cast<decltype(&JNI_GetCreatedJavaVMs)>(dlsym(library, "JNI_GetCreatedJavaVMs"));
  jsize count = 0;
  if (find_vms(&vm->java, 1, &count) == JNI_OK && count == 1) {
    if (const JavaThread thread; thread.jni() != nullptr) return listen(thread.jni());
  }
  jitscope_warn_unrecorded("the JVM was starting or ending, so only its stacks are recorded",
                           JITSCOPE_UNRECORDED_EVENTS);
}

void detach() {
  if (vm == nullptr || vm->java == nullptr) return;
  const JavaThread thread;
  if (thread.jni() == nullptr) return;
  stop_compiles();
  stop_collections();
  stop_allocations(thread.jni());
}

}  // namespace
}  // namespace jitscope::jvm

extern "C" JITSCOPE_API void jitscope_jvm_start(const char* /*version*/) {
  jitscope::runtimes::replace_import(dlsym(RTLD_DEFAULT, "JLI_Launch"), "dlsym",
                                     jitscope::jvm::find_for_launcher);
}

extern "C" JITSCOPE_API void jitscope_agent_attach() { jitscope::runtimes::guard(jitscope::jvm::attach); }
extern "C" JITSCOPE_API void jitscope_agent_detach() { jitscope::runtimes::guard(jitscope::jvm::detach); }
