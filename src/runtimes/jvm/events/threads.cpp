#include "jvm/events/threads.h"

#include <jitscope/jitscope.h>

#include "jvm/vm.h"

namespace jitscope::jvm {
namespace {

void JNICALL on_thread_start(jvmtiEnv* tool, JNIEnv* /*jni*/, jthread thread) {
  jvmtiThreadInfo info{};
  if (tool->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return;
  // The main thread starts again under this name once `main` has returned.
  if (std::string_view(info.name) != "DestroyJavaVM") jitscope_name_thread(info.name);
  tool->Deallocate(reinterpret_cast<unsigned char*>(info.name));
}

}  // namespace

void report_thread_names() { Tool().open({}, {.ThreadStart = on_thread_start}, {JVMTI_EVENT_THREAD_START}); }

}  // namespace jitscope::jvm
