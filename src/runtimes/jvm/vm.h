#pragma once

// The running JVM, through its public interfaces.

#include <dlfcn.h>
#include <jvmti.h>

#include <optional>

#include "jvm/engine/vm_structs.h"

namespace jitscope::jvm {

struct Vm {
  explicit Vm(void* handle) : library(handle), structs(handle) {}

  // Such a collector does nearly all its work between its pauses.
  bool has_concurrent_collector() const {
    return structs.is_on("UseZGC") || structs.is_on("UseShenandoahGC");
  }

  // An address in the library.
  void* entry_point() const { return dlsym(library, "JNI_CreateJavaVM"); }

  void* library;
  VmStructs structs;
  JavaVM* java = nullptr;
};

// Set once, as the agent starts, and never destroyed.
inline Vm* vm = nullptr;

// A JVMTI environment. Each feature has its own, with its own capabilities and callbacks.
class Tool {
 public:
  // Returns false if the JVM refuses, as when another agent holds a capability that only one can have.
  bool open(const jvmtiCapabilities& capabilities, const jvmtiEventCallbacks& callbacks,
            std::initializer_list<jvmtiEvent> events);

  // Turns the events off. The environment stays for the next open(), since a callback may still be running.
  void close();

  jvmtiEnv* operator->() const { return environment_; }

 private:
  bool set_events(jvmtiEventMode mode);

  jvmtiEnv* environment_ = nullptr;
  uint64_t events_ = 0;  // One bit for each, from JVMTI_MIN_EVENT_TYPE_VAL.
};

// Makes one of our threads a daemon thread of the JVM for as long as this exists.
class JavaThread {
 public:
  JavaThread();
  JavaThread(const JavaThread&) = delete;
  JavaThread& operator=(const JavaThread&) = delete;
  ~JavaThread();

  JNIEnv* jni() const { return jni_; }  // Null if the JVM is not running.

 private:
  JNIEnv* jni_ = nullptr;
};

}  // namespace jitscope::jvm
