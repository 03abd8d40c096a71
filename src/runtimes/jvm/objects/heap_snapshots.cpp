#include "jvm/objects/heap_snapshots.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <mutex>
#include <vector>

#include "common/guard.h"
#include "common/snapshot.h"
#include "jvm/vm.h"

namespace jitscope::jvm {
namespace {

using DumpHeap = void (*)(JNIEnv* jni, jobject unused, jstring path, jboolean collects_first);

constinit Tool exit_tool;
constinit std::mutex dump_mutex;
bool has_ended = false;

// This is the native method behind HotSpotDiagnosticMXBean.dumpHeap. Calling it directly loads no class.
DumpHeap find_dumper() {
  char* home = nullptr;
  if (exit_tool->GetSystemProperty("java.home", &home) != JVMTI_ERROR_NONE) return nullptr;
  void* library = dlopen((home + std::string("/lib/libmanagement_ext.so")).c_str(), RTLD_LAZY);
  exit_tool->Deallocate(reinterpret_cast<unsigned char*>(home));
  if (library == nullptr) return nullptr;
  const auto initialise = reinterpret_cast<decltype(&JNI_OnLoad)>(dlsym(library, "JNI_OnLoad"));
  if (initialise == nullptr || initialise(vm->java, nullptr) == JNI_ERR) return nullptr;
  return reinterpret_cast<DumpHeap>(
      dlsym(library, "Java_com_sun_management_internal_HotSpotDiagnostic_dumpHeap0"));
}

// The JVM writes only to a file that it creates. This one has no name by the time that it is returned.
std::ifstream dump_heap(JNIEnv* jni, DumpHeap dump) {
  const char* temporary = std::getenv("TMPDIR");
  std::string folder =
      (temporary != nullptr && *temporary != '\0' ? temporary : "/tmp") + std::string("/jitscope-XXXXXX");
  std::ifstream file;
  if (mkdtemp(folder.data()) == nullptr) return file;
  const std::string path = folder + "/heap.hprof";
  // A concurrent collector lists only reachable objects anyway. It is stopped at exit, and a request for a
  // collection would then wait for ever.
  const jboolean collects = vm->has_concurrent_collector() ? JNI_FALSE : JNI_TRUE;
  if (jstring java_path = jni->NewStringUTF(path.c_str())) dump(jni, nullptr, java_path, collects);
  if (jni->ExceptionCheck() == JNI_FALSE) file.open(path, std::ios::binary);
  jni->ExceptionClear();
  unlink(path.c_str());
  rmdir(folder.c_str());
  return file;
}

void take_snapshot(JNIEnv* jni) {
  runtimes::Snapshot snapshot(JITSCOPE_SNAPSHOT_BYTES, 0);
  if (!snapshot) return;
  static const DumpHeap kDumper = find_dumper();
  if (kDumper == nullptr) return snapshot.fail("this JVM lacks the module jdk.management");
  std::ifstream file = dump_heap(jni, kDumper);
  if (!file.is_open())
    return snapshot.fail("the JVM could not write its heap dump; set TMPDIR to a folder with room");
  std::vector<char> buffer(size_t{1} << 16);
  while (snapshot && file.read(buffer.data(), buffer.size()).gcount() > 0)
    snapshot.bytes(buffer.data(), file.gcount());
}

// The JVM ends only once on_vm_death has returned, so it is whole for as long as this holds the lock.
void on_request() {
  const std::lock_guard lock(dump_mutex);
  if (has_ended) return;
  if (const JavaThread thread; thread.jni() != nullptr) runtimes::guard([&] { take_snapshot(thread.jni()); });
}

void JNICALL on_vm_death(jvmtiEnv* /*tool*/, JNIEnv* jni) {
  const std::lock_guard lock(dump_mutex);
  has_ended = true;
  if (jitscope_wants_snapshot_at_exit() != 0) runtimes::guard([&] { take_snapshot(jni); });
}

}  // namespace

void offer_snapshots() {
  if (exit_tool.open({}, {.VMDeath = on_vm_death}, {JVMTI_EVENT_VM_DEATH}))
    jitscope_set_snapshot_hook(on_request);
}

}  // namespace jitscope::jvm
