#include "jvm/events/native_code.h"

#include "common/symbol_rules.h"
#include "jvm/vm.h"

namespace jitscope::jvm {

void describe_native_code() {
  const jitscope_binary binary{.struct_size = sizeof binary,
                               .address = reinterpret_cast<uint64_t>(vm->entry_point()),
                               .name = "[JVM]"};
  jitscope_binary_added(&binary);
  runtimes::classify(JITSCOPE_ACTIVITY_GC, "",
                     {"GangWorker::", "WorkerThread::run", "ConcurrentGCThread::run", "VM_G1",
                      "VM_GenCollect", "VM_Serial", "VM_Parallel", "VM_Z", "VM_X", "VM_Shenandoah"});
  runtimes::classify(JITSCOPE_ACTIVITY_COMPILE, "", {"CompileBroker::compiler_thread_loop"});
  runtimes::classify(JITSCOPE_ACTIVITY_PROFILER, "",
                     {"JvmtiDeferredEvent::post", "JvmtiExport::post_",
                      "JvmtiCodeBlobEvents::", "VM_HeapDumper::", "JvmtiObjectAllocEventCollector::"});
  runtimes::explain("filling in the stack traces of exceptions. Throw fewer, or make them without a trace",
                    {"JVM_FillInStackTrace"});
  runtimes::explain("waiting for locks. Hold them for less time", {"ObjectMonitor::enter"});
}

}  // namespace jitscope::jvm
