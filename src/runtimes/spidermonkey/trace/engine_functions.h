#pragma once

// The functions of libmozjs that the heap tracer needs, and that the library does not export.

#include <js/HeapAPI.h>
#include <js/TypeDecls.h>

#include <optional>

namespace jitscope::spidermonkey {

struct EngineFunctions {
  // Follows the calls in exported functions. Returns nothing if the machine code is not as expected.
  static std::optional<EngineFunctions> find();

  void (*trace_all_roots)(JSTracer*);                       // js::TraceRuntime
  void (*trace_interpreter_frames)(JSContext*, JSTracer*);  // js::TraceInterpreterActivations
  void (*trace_generated_frames)(JSContext*, JSTracer*);    // js::jit::TraceJitActivations

  // The function in which every write barrier and read barrier of one cell ends.
#if MOZJS_MAJOR_VERSION < 128
  void (*barrier)(void* tracer, JS::GCCellPtr cell);  // js::BarrierTracer::performBarrier
#else
  void (*barrier)(void* cell, JS::TraceKind kind, void* marker);  // The switch in TraceEdgeForBarrier
#endif
};

}  // namespace jitscope::spidermonkey
