#include "jvm/vm.h"

#include <pthread.h>

#include <csignal>

namespace jitscope::jvm {

bool Tool::open(const jvmtiCapabilities& capabilities, const jvmtiEventCallbacks& callbacks,
                std::initializer_list<jvmtiEvent> events) {
  if (environment_ == nullptr &&
      vm->java->GetEnv(reinterpret_cast<void**>(&environment_), JVMTI_VERSION_11) != JNI_OK)
    return false;
  for (const jvmtiEvent event : events) events_ |= uint64_t{1} << (event - JVMTI_MIN_EVENT_TYPE_VAL);
  return environment_->AddCapabilities(&capabilities) == JVMTI_ERROR_NONE &&
         environment_->SetEventCallbacks(&callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
         set_events(JVMTI_ENABLE);
}

void Tool::close() {
  if (environment_ == nullptr) return;
  set_events(JVMTI_DISABLE);
  jvmtiCapabilities held{};
  if (environment_->GetCapabilities(&held) == JVMTI_ERROR_NONE) environment_->RelinquishCapabilities(&held);
}

bool Tool::set_events(jvmtiEventMode mode) {
  for (int event = JVMTI_MIN_EVENT_TYPE_VAL; event <= JVMTI_MAX_EVENT_TYPE_VAL; ++event) {
    if ((events_ >> (event - JVMTI_MIN_EVENT_TYPE_VAL) & 1) != 0 &&
        environment_->SetEventNotificationMode(mode, static_cast<jvmtiEvent>(event), nullptr) !=
            JVMTI_ERROR_NONE)
      return false;
  }
  return true;
}

JavaThread::JavaThread() {
  JavaVMAttachArgs arguments{JNI_VERSION_10, const_cast<char*>("jitscope"), nullptr};
  if (vm->java->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&jni_), &arguments) != JNI_OK)
    jni_ = nullptr;
}

JavaThread::~JavaThread() {
  if (jni_ != nullptr) vm->java->DetachCurrentThread();
  // The JVM has unblocked the signals that it handles.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
}

}  // namespace jitscope::jvm
