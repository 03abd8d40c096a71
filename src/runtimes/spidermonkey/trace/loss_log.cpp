#include "spidermonkey/trace/loss_log.h"

#include <js/shadow/Zone.h>

#include "common/imports.h"
#include "common/patch.h"
#include "spidermonkey/trace/mark_bit.h"
#include "spidermonkey/trace/zones.h"

namespace jitscope::spidermonkey {
namespace {

// Null while this thread's barriers are the collector's.
__attribute__((tls_model("initial-exec"))) thread_local LossLog* listening_log = nullptr;

decltype(EngineFunctions::barrier) engines_barrier = nullptr;

void log_barrier(JS::GCCellPtr cell) {
  // The engine shares the frames of stack traces through a weak table, and reading that calls the barrier
  // too.
  if (cell.is<JSObject>() && JS::IsUnwrappedSavedFrame(&cell.as<JSObject>()))
    return listening_log->add_weakly_held(cell);
  listening_log->add(cell);
}

#if MOZJS_MAJOR_VERSION < 128

void on_barrier(void* tracer, JS::GCCellPtr cell) {
  listening_log != nullptr ? log_barrier(cell) : engines_barrier(tracer, cell);
}

// A zone's tracer calls the barrier for each cell, so it can stay.
void replace_tracer(JS::Zone* /*zone*/, JSTracer* /*ours*/, bool /*is_on*/) {}

#else

void on_barrier(void* cell, JS::TraceKind kind, void* marker) {
  listening_log != nullptr ? log_barrier(JS::GCCellPtr(cell, kind)) : engines_barrier(cell, kind, marker);
}

// Before the engine drops a whole structure, such as an inline cache, it shows that to the zone's tracer.
// That is the collector's marker, which all zones share.
void replace_tracer(JS::Zone* zone, JSTracer* ours, bool is_on) {
  struct Fields : JS::shadow::Zone {
    using Zone::barrierTracer_;
  };
  auto& tracer = const_cast<JSTracer*&>(JS::shadow::Zone::from(zone)->*&Fields::barrierTracer_);
  static JSTracer* const marker = tracer;
  tracer = is_on ? ours : marker;
}

#endif

#if MOZJS_MAJOR_VERSION < 140

// A JS::Heap, in which a host keeps a reference, has only the nursery's barrier.
void on_hosts_object_store(JSObject** place, JSObject* before, JSObject* now) {
  if (listening_log != nullptr && before != nullptr) listening_log->add(JS::GCCellPtr(before));
  JS::HeapObjectPostWriteBarrier(place, before, now);
}

void on_hosts_value_store(JS::Value* place, const JS::Value& before, const JS::Value& now) {
  if (listening_log != nullptr && before.isObject()) listening_log->add(before.toGCCellPtr());
  JS::HeapValuePostWriteBarrier(place, before, now);
}

void hook_hosts_stores(const void* gjs) {
  runtimes::replace_import(gjs, "_ZN2JS26HeapObjectPostWriteBarrierEPP8JSObjectS1_S1_",
                           on_hosts_object_store);
  runtimes::replace_import(gjs, "_ZN2JS25HeapValuePostWriteBarrierEPNS_5ValueERKS0_S3_",
                           on_hosts_value_store);
}

#else

// A JS::Heap has the engine's own barrier.
void hook_hosts_stores(const void* /*gjs*/) {}

#endif

// gjs holds the wrapper of a GObject weakly.
void on_hosts_read(JS::GCCellPtr cell) {
  if (listening_log == nullptr) return js::gc::PerformIncrementalReadBarrier(cell);
  listening_log->add_weakly_held(cell);
}

}  // namespace

bool LossLog::hook(const EngineFunctions& functions, const void* gjs) {
  hook_hosts_stores(gjs);
  runtimes::replace_import(gjs, "_ZN2js2gc29PerformIncrementalReadBarrierEN2JS9GCCellPtrE", on_hosts_read);
  // The barrier may start with a branch, which only this kind of patch moves.
  return runtimes::Patch::while_running(
      [&] { return runtimes::Patch::wrap(functions.barrier, on_barrier, engines_barrier); });
}

void LossLog::set_barriers(bool is_on) {
  listening_log = is_on ? this : nullptr;
  for_each_zone(engine_, [&](JS::Zone* zone) {
    set_zone_barrier(zone, is_on);
    replace_tracer(zone, this, is_on);
  });
}

// The mark keeps a cell from being logged twice in one period.
void LossLog::add(JS::GCCellPtr cell) noexcept {
  if (is_marked(cell)) return;
  set_mark(cell, true);
  log_.add(cell);
}

void LossLog::add_weakly_held(JS::GCCellPtr cell) noexcept {
  add(cell);
  weakly_held_.add(cell);
}

void LossLog::end_period(uint64_t clock) {
  const size_t first = periods_.empty() ? 0 : periods_.back().end;
  for (const JS::GCCellPtr cell : cells_of({clock, first, size()})) set_mark(cell, false);
  roots_.update(log_);
  periods_.push_back({clock, first, size()});
}

void LossLog::clear() {
  log_.cells().clear();
  weakly_held_.cells().clear();
  periods_.clear();
}

}  // namespace jitscope::spidermonkey
