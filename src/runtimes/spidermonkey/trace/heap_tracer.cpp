#include "spidermonkey/trace/heap_tracer.h"

#include <dlfcn.h>

#include <atomic>
#include <ranges>
#include <utility>

#include "common/decoder.h"
#include "common/guard.h"
#include "common/heap_trace.h"
#include "common/trace/heap_tracer.h"
#include "spidermonkey/trace/mark_bit.h"
#include "spidermonkey/trace/marker.h"

namespace jitscope::spidermonkey {
namespace {

// A mark comes after this share of the last one's cells has been allocated, so marking costs a fixed factor.
constexpr uint64_t kMarkShare = 8;

}  // namespace

HeapTracer::Settings::Settings(JSContext* engine)
    : engine_(engine),
      no_nursery_(engine),
      was_incremental_(JS_GetGCParameter(engine, JSGC_INCREMENTAL_GC_ENABLED)) {
  JS_SetGCParameter(engine, JSGC_INCREMENTAL_GC_ENABLED, 0);
  JS_GetGlobalJitCompilerOption(engine, JSJITCOMPILER_ION_ENABLE, &had_ion_);
  JS_SetGlobalJitCompilerOption(engine, JSJITCOMPILER_ION_ENABLE, 0);
}

HeapTracer::Settings::~Settings() {
  JS_SetGCParameter(engine_, JSGC_INCREMENTAL_GC_ENABLED, was_incremental_);
  JS_SetGlobalJitCompilerOption(engine_, JSJITCOMPILER_ION_ENABLE, had_ion_);
}

std::unique_ptr<HeapTracer> HeapTracer::start(JSContext* engine) {
  jitscope_trace_request request{.struct_size = sizeof request};
  if (jitscope_wants_heap_trace(&request) != JITSCOPE_OK) return nullptr;
  const auto refuse = [](const char* reason) {
    runtimes::refuse_heap_trace(reason);
    return nullptr;
  };
  const void* gjs = dlsym(RTLD_DEFAULT, "gjs_context_new");
  if (gjs == nullptr) return refuse("of SpiderMonkey's hosts, only gjs has roots that jitscope can follow");
  if (static std::atomic<bool> has_begun = false; has_begun.exchange(true)) {
    jitscope_warn("exact lifetimes cover only the first JavaScript context of the process");
    return nullptr;
  }
  if (const char* reason = runtimes::why_no_decoder()) return refuse(reason);
  const auto functions = EngineFunctions::find();
  if (!functions || !LossLog::hook(*functions, gjs))
    return refuse("jitscope cannot find the write barrier and the roots in this build of libmozjs");
  if (!runtimes::begin_heap_trace(request)) return nullptr;
  jitscope_warn_unrecorded(
      "for exact lifetimes, Ion, the nursery and incremental collection were turned off, so the program ran "
      "slower, made objects that escape analysis would have removed, and freed none before a full "
      "collection",
      JITSCOPE_UNRECORDED_FREES);
  return std::unique_ptr<HeapTracer>(new HeapTracer(engine, *functions, request));
}

HeapTracer::HeapTracer(JSContext* engine, const EngineFunctions& functions,
                       const jitscope_trace_request& request)
    : engine_(engine),
      functions_(functions),
      request_(request),
      settings_(engine),
      losses_(engine, functions) {
  JS_AddWeakPointerZonesCallback(engine, on_sweep, this);
  run([&] { resume(); });
}

template <class Step>
void HeapTracer::run(Step step) {
  try {
    if (is_running_) step();
  } catch (const std::bad_alloc&) {
    stop();
    runtimes::guard([] { runtimes::end_heap_trace("out of memory"); });
  }
}

void HeapTracer::stop() {
  is_running_ = false;
  losses_.set_barriers(false);
  objects_.clearAndCompact();
}

HeapTracer::~HeapTracer() {
  run([&] {
    settle();
    jitscope_heap_trace_end();
  });
  JS_RemoveWeakPointerZonesCallback(engine_, on_sweep);
}

void HeapTracer::add_realm() {
  run([&] { losses_.set_barriers(true); });
}

// ---- Births and deaths ----

void HeapTracer::born(JSObject* object, uint64_t size, uint64_t id) {
  run([&] {
    if (clock_ % request_.every == 0 && !losses_.roots().may_skip_update()) losses_.end_period(clock_);
    if (!objects_.put(object, Object{++clock_, true})) throw std::bad_alloc();
    births_.push_back({size, id});
    losses_.add(JS::GCCellPtr(object));
    if (request_.verify != 0 && clock_ >= next_mark_) mark(births_.back().marked);
    if (losses_.size() > longest_log_) settle();
  });
}

HeapTracer::Object* HeapTracer::find(JS::GCCellPtr cell) {
  if (!cell.is<JSObject>()) return nullptr;
  const auto found = objects_.lookup(&cell.as<JSObject>());
  return found ? &found->value() : nullptr;
}

// It reads only the heap and the engine's own list of roots, and nothing of the log.
void HeapTracer::mark(std::vector<uint64_t>& marked) {
  Marker marker(engine_, functions_);
  while (const JS::GCCellPtr cell = marker.next()) {
    if (const Object* object = find(cell)) marked.push_back(object->ordinal);
  }
  next_mark_ = clock_ + marker.count() / kMarkShare;
}

void HeapTracer::settle() {
  losses_.end_period(clock_);
  Marker marker(engine_, functions_);
  std::vector<Death> deaths;  // The latest is first.
  const auto spread = [&](std::optional<uint64_t> death) {
    while (const JS::GCCellPtr cell = marker.next()) {
      set_mark(cell, false);
      Object* object = find(cell);
      if (object == nullptr) continue;
      if (!std::exchange(object->has_root, !death)) {
        jitscope_trace_revived(&object->ordinal, 1);
        jitscope_trace_root(0, object->ordinal);
      }
      if (death) deaths.push_back({object->ordinal, *death});
    }
  };
  spread(std::nullopt);
  // So that settling costs a fixed factor. A dead object costs far less than a cell that is marked.
  longest_log_ = 2 * marker.count() + objects_.count() / 16;
  for (const LossLog::Period& period : std::views::reverse(losses_.periods())) {
    marker.add(losses_.cells_of(period));
    spread(period.clock);
  }
  report(deaths);
  // A mark may have been right to miss these.
  for (const JS::GCCellPtr cell : losses_.weakly_held()) {
    if (const Object* object = find(cell)) jitscope_trace_regained(object->ordinal);
  }
  losses_.clear();
  // The collector drops references without a barrier, as when it discards generated code.
  for (auto each = objects_.modIter(); !each.done(); each.next()) {
    Object& object = each.get().value();
    if (object.has_root && !marker.has_reached(each.get().key())) {
      object.has_root = false;
      jitscope_trace_root(object.ordinal, 0);
    }
  }
}

void HeapTracer::report(std::vector<Death>& deaths) {
  uint64_t clock = clock_ - births_.size();
  const auto report_deaths = [&] {
    for (; !deaths.empty() && deaths.back().clock <= clock; deaths.pop_back())
      jitscope_trace_root(deaths.back().ordinal, 0);
  };
  for (const Birth& birth : std::exchange(births_, {})) {
    report_deaths();
    if (jitscope_trace_born(++clock, birth.size, birth.id) != JITSCOPE_OK) return stop();
    jitscope_trace_root(0, clock);
    if (!birth.marked.empty()) jitscope_trace_marked(birth.marked.data(), birth.marked.size());
  }
  report_deaths();
}

// ---- Collections ----

void HeapTracer::before_collection() {
  run([&] {
    settle();
    losses_.set_barriers(false);
    freed_.reserve(objects_.count());
  });
}

// It runs for each group of zones, and again after compaction.
void HeapTracer::on_sweep(JSTracer* tracer, void* self) {
  auto& own = *static_cast<HeapTracer*>(self);
  for (auto each = own.objects_.modIter(); !each.done(); each.next()) {
    JSObject* object = each.get().key();
    if (!JS_UpdateWeakPointerAfterGCUnbarriered(tracer, &object)) {
      own.freed_.push_back(each.get().value());
      each.remove();
    } else if (object != each.get().key()) {
      each.rekey(object);
    }
  }
}

void HeapTracer::after_collection() {
  run([&] {
    jitscope_trace_collection_begin();
    for (const Object& object : std::exchange(freed_, {})) {
      if (object.has_root) jitscope_trace_root(object.ordinal, 0);
      jitscope_trace_freed(&object.ordinal, 1);
    }
    jitscope_trace_collection_end();
    resume();
  });
}

// Settling also removes the collector's marks.
void HeapTracer::resume() {
  losses_.roots().restart();
  losses_.set_barriers(true);
  settle();
}

}  // namespace jitscope::spidermonkey
