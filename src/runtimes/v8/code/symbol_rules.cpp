#include "v8/code/symbol_rules.h"

#include "common/symbol_rules.h"

namespace jitscope::v8 {

using runtimes::classify;
using runtimes::explain;

void describe_symbols() {
  classify(
      JITSCOPE_ACTIVITY_GC, "v8::internal::",
      {"Heap::CollectGarbage", "Heap::PerformGarbageCollection", "Scavenger", "MarkCompact", "MinorMarkSweep",
       "MinorMarkCompact", "ConcurrentMarking", "IncrementalMarking", "Sweeper", "ArrayBufferSweeper",
       "PageEvacuationJob", "PointersUpdatingJob", "ParallelClearingJob", "MemoryAllocator::Unmapper"});
  classify(JITSCOPE_ACTIVITY_COMPILE, "v8::internal::",
           {"compiler::", "maglev::", "baseline::", "Compiler::", "OptimizingCompile",
            "OptimizedCompilationJob", "BackgroundCompileTask", "CodeSerializer",
            "Parser::", "RegExpImpl::Compile", "wasm::WasmCompilationUnit", "wasm::CompileLazy"});

  // V8 does this for our code listener, down to parsing cached functions again for their positions.
  classify(JITSCOPE_ACTIVITY_PROFILER, "v8::internal::",
           {"Compiler::LogFunctionCompilation", "Compiler::CollectSourcePositions",
            "JitLogger::", "CodeEventLogger::", "V8FileLogger::CodeLinePosInfoRecordEvent"});

  // Plain LoadIC is not among them: unoptimized code calls it for well-behaved objects too.
  explain(
      "slow property access. These lines see objects of many shapes; give objects the same properties, in "
      "the same order",
      {"LoadIC_Megamorphic", "LoadICTrampoline_Megamorphic", "LoadIC_Noninlined", "KeyedLoadIC_Megamorphic",
       "StoreIC_Megamorphic", "KeyedStoreIC_Megamorphic", "v8::internal::Runtime_LoadIC_Miss",
       "v8::internal::Runtime_StoreIC_Miss"});
  explain(
      "Map and Set operations. Look a key up once, or index an array",
      {"FindOrderedHash", "MapPrototype", "SetPrototype", "WeakMapLookup", "WeakMapGet", "WeakCollection"});
  explain("JSON. Parse or stringify less, or less often",
          {"v8::internal::Builtin_JsonParse", "v8::internal::Builtin_JsonStringify"});
  explain("capturing stack traces. Create fewer Errors, or lower Error.stackTraceLimit",
          {"v8::internal::Isolate::CaptureAndSetErrorStack"});
  explain("deleting properties. Assign undefined, or use a Map", {"DeleteProperty"});
}

}  // namespace jitscope::v8
