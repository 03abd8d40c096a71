#pragma once

// Hides what differs in the public API between SpiderMonkey 102, 128 and 140. The agent is compiled once for
// each. The private structures that differ are in frames/layout.h, and the write barrier is in
// trace/loss_log.cpp.

#include <js/CompileOptions.h>
#include <js/GCAPI.h>
#include <js/ProfilingStack.h>
#include <js/TracingAPI.h>
#include <js/UbiNode.h>
#include <jsapi.h>

#include "spidermonkey/frames/columns.h"

namespace jitscope::spidermonkey {

#if MOZJS_MAJOR_VERSION < 128

constexpr Columns kColumns = Columns::code_points_from_0;

inline const char* file_of(const JS::ReadOnlyCompileOptions& options) { return options.filename(); }
inline JSString* display_name_of(JSFunction* function) { return JS_GetFunctionDisplayId(function); }

// Returns the host's callback if ours has taken its place.
inline JS::GCNurseryCollectionCallback add_nursery_callback(JSContext* engine,
                                                            JS::GCNurseryCollectionCallback ours) {
  return JS::SetGCNurseryCollectionCallback(engine, ours);
}
inline void remove_nursery_callback(JSContext* engine, JS::GCNurseryCollectionCallback /*ours*/,
                                    JS::GCNurseryCollectionCallback hosts) {
  JS::SetGCNurseryCollectionCallback(engine, hosts);
}

// A base for a tracer that changes no reference. It calls `Derived::visit` with the target of each strong
// one.
template <class Derived>
class ReadingTracer : public js::GenericTracerImpl<Derived> {
 public:
  template <class Cell>
  Cell* onEdge(Cell* cell) {  // NOLINT(readability-identifier-naming): the engine's name.
    static_cast<Derived*>(this)->visit(cell);
    return cell;
  }

 private:
  friend Derived;

  explicit ReadingTracer(JSContext* engine)
      : js::GenericTracerImpl<Derived>(JS_GetRuntime(engine), JS::TracerKind::Generic,
                                       {JS::WeakMapTraceAction::Skip, JS::WeakEdgeTraceAction::Skip}) {}
};

#else

constexpr Columns kColumns = Columns::utf16_from_1;

inline const char* file_of(const JS::ReadOnlyCompileOptions& options) { return options.filename().c_str(); }
inline JSString* display_name_of(JSFunction* function) {
  return JS_GetMaybePartialFunctionDisplayId(function);
}

inline JS::GCNurseryCollectionCallback add_nursery_callback(JSContext* engine,
                                                            JS::GCNurseryCollectionCallback ours) {
  JS::AddGCNurseryCollectionCallback(engine, ours, nullptr);
  return nullptr;
}
inline void remove_nursery_callback(JSContext* engine, JS::GCNurseryCollectionCallback ours,
                                    JS::GCNurseryCollectionCallback /*hosts*/) {
  JS::RemoveGCNurseryCollectionCallback(engine, ours, nullptr);
}

template <class Derived>
class ReadingTracer : public js::GenericTracerImpl<Derived> {
 public:
  template <class Cell>
  void onEdge(Cell** cell, const char* /*name*/) {  // NOLINT(readability-identifier-naming): as above.
    static_cast<Derived*>(this)->visit(*cell);
  }

 private:
  friend Derived;

  // The kind Generic is gone. The engine treats Barrier as it did that one.
  explicit ReadingTracer(JSContext* engine)
      : js::GenericTracerImpl<Derived>(JS_GetRuntime(engine), JS::TracerKind::Barrier,
                                       {JS::WeakMapTraceAction::Skip, JS::WeakEdgeTraceAction::Skip}) {}
};

#endif

#if MOZJS_MAJOR_VERSION < 140

// Whether cells of this kind are plain memory, such as the slots of an object.
constexpr bool is_buffer(JS::TraceKind /*kind*/) { return false; }
inline bool is_buffer(const JS::ubi::Node& /*node*/) { return false; }

using EventMarker = void (*)(const char* event, const char* details);
using IntervalMarker = void (*)();

inline void set_markers(JSContext* engine, EventMarker events, IntervalMarker /*intervals*/) {
  js::RegisterContextProfilingEventMarker(engine, events);
}

#else

constexpr bool is_buffer(JS::TraceKind kind) { return kind == JS::TraceKind::SmallBuffer; }
inline bool is_buffer(const JS::ubi::Node& node) { return node.is<js::gc::SmallBuffer>(); }

using EventMarker = void (*)(mozilla::MarkerCategory, const char* event, const char* details);
using IntervalMarker = void (*)(mozilla::MarkerCategory, const char*, mozilla::TimeStamp, const char*);

inline void set_markers(JSContext* engine, EventMarker events, IntervalMarker intervals) {
  js::RegisterContextProfilingEventMarker(engine, events, intervals);
}

#endif

}  // namespace jitscope::spidermonkey
