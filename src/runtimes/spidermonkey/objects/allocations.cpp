#include "spidermonkey/objects/allocations.h"

#include <js/CallAndConstruct.h>
#include <js/Conversions.h>
#include <js/Interrupt.h>
#include <js/PropertyAndElement.h>
#include <js/RealmIterators.h>
#include <jsapi.h>
#include <jsfriendapi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "common/guard.h"
#include "spidermonkey/context.h"
#include "spidermonkey/objects/object_type.h"

namespace jitscope::spidermonkey {
namespace {

Allocations* current() {
  const Context* context = Context::current();
  return context != nullptr ? context->allocations.get() : nullptr;
}

jitscope_name utf16_name(const char16_t* text) { return {.utf16 = reinterpret_cast<const uint16_t*>(text)}; }

jitscope_coarse_type coarse_type(std::string_view name) {
  if (name == "Object") return JITSCOPE_COARSE_OBJECT;
  return name == "String"   ? JITSCOPE_COARSE_STRING
         : name == "Script" ? JITSCOPE_COARSE_SCRIPT
                            : JITSCOPE_COARSE_OTHER;
}

// Puts `wrapper` in place of the setter of Debugger.Memory's trackingAllocationSites, and that in its first
// slot.
bool wrap_tracking_setter(JSContext* engine, JS::HandleObject global, JSNative wrapper) {
  constexpr const char* kName = "trackingAllocationSites";
  JS::RootedObject holder(engine, global);
  JS::RootedValue value(engine);
  for (const char* step : {"Debugger", "Memory", "prototype"}) {
    if (!JS_GetProperty(engine, holder, step, &value) || !value.isObject()) return false;
    holder = &value.toObject();
  }
  JS::Rooted<mozilla::Maybe<JS::PropertyDescriptor>> property(engine);
  if (!JS_GetOwnPropertyDescriptor(engine, holder, kName, &property) || property.isNothing() ||
      !property->hasSetter())
    return false;
  JSFunction* function = js::NewFunctionWithReserved(engine, wrapper, 1, 0, "set trackingAllocationSites");
  if (function == nullptr) return false;
  const JS::RootedObject setter(engine, JS_GetFunctionObject(function));
  const JS::RootedObject getter(engine, property->getter());
  js::SetFunctionNativeReserved(setter, 0, JS::ObjectValue(*property->setter()));
  return JS_DefineProperty(engine, holder, kName, getter, setter, 0);
}

}  // namespace

class Allocations::Builder final : public js::AllocationMetadataBuilder {
 public:
  JSObject* build(JSContext* /*engine*/, JS::HandleObject object,
                  js::AutoEnterOOMUnsafeRegion& /*region*/) const override {
    Allocations* self = current();
    if (self == nullptr) return nullptr;
    const double probability = self->sampler_.sample(rough_size_of(object));
    if (probability > 0) runtimes::guard([&] { self->add(object, probability); });
    return nullptr;
  }
};

std::unique_ptr<Allocations> Allocations::start(JSContext* engine) {
  constexpr double kUsualSize = 64;
  // A heap trace turns sampling on when it begins.
  if (jitscope_wants_heap_trace(nullptr) == JITSCOPE_OK)
    return std::unique_ptr<Allocations>(new Allocations(engine, 1));
  const auto sampling = runtimes::wanted_sampling();
  if (!sampling) return nullptr;
  const double probability = sampling->mode == JITSCOPE_SAMPLE_BY_OBJECT ? sampling->probability
                             : sampling->mode == JITSCOPE_SAMPLE_ALL
                                 ? 1
                                 : std::min(1.0, kUsualSize / static_cast<double>(sampling->interval));
  std::unique_ptr<Allocations> allocations(new Allocations(engine, probability));
  if (sampling->mode == JITSCOPE_SAMPLE_BY_OBJECT) {
    allocations->use_recorder();
    jitscope_warn("SpiderMonkey's own recorder gives no constructor names or deaths; --allocs does");
  }
  return allocations;
}

void Allocations::add_realm(JS::HandleObject global) {
  static const Builder builder;
  if (hook_ != Hook::builder) return;
  // By now the host has chosen its settings, some of which the tracer changes.
  if (!std::exchange(has_realm_, true)) runtimes::guard([&] { start_trace(); });
  if (tracer_) tracer_->add_realm();
  if (!runtimes::wanted_sampling()) return;
  const JSAutoRealm realm(engine_, global);
  js::SetAllocationMetadataBuilder(engine_, &builder);
}

void Allocations::start_trace() {
  tracer_ = HeapTracer::start(engine_);
  if (!tracer_) return;
  std::atexit([] {
    if (Allocations* self = current(); self != nullptr && !JS::RuntimeHeapIsBusy()) self->end_trace();
  });
}

void Allocations::before_collection() {
  jitscope_heap_marking_started(followed_.heap());
  if (tracer_) tracer_->before_collection();
}

void Allocations::after_collection() {
  followed_.after_major_collection();
  if (tracer_) tracer_->after_collection();
  stop_soon_if_ended();
}

void Allocations::add_existing_realms() {
  JS::RootedObjectVector globals(engine_);
  JS::IterateRealms(
      engine_, &globals,
      [](JSContext* /*engine*/, void* found, JS::Realm* realm, const JS::AutoRequireNoGC& /*scope*/) {
        JSObject* global = JS::GetRealmGlobalOrNull(realm);
        if (global != nullptr && !static_cast<JS::RootedObjectVector*>(found)->append(global))
          jitscope_warn("some allocations are missing: out of memory");
      });
  for (size_t i = 0; i < globals.length(); ++i) add_realm(globals[i]);
}

void Allocations::add(JS::HandleObject object, double probability) {
  const std::string constructor = constructor_name(engine_, object);
  const jitscope_allocation allocation{
      .struct_size = sizeof allocation,
      .probability = probability,
      .size = size_of(JS::ubi::Node(object.get())),
      .address = reinterpret_cast<uint64_t>(object.get()),
      .flags = js::gc::IsInsideNursery(object.get()) ? JITSCOPE_IN_NURSERY : 0,
      .heap = followed_.heap(),
      .type = {
          runtimes::name(constructor), {JS::GetClass(object)->name}, {"JSObject"}, JITSCOPE_COARSE_OBJECT}};
  uint64_t id = 0;
  jitscope_object_allocated(&allocation, &id);
  if (id != 0) followed_.add(object, id);
  if (tracer_) tracer_->born(object, allocation.size, id);
}

void Allocations::use_recorder() {
  hook_ = Hook::recorder;
  is_calling_engine_ = true;
  JS::EnableRecordingAllocations(engine_, on_recorded, probability_);
  is_calling_engine_ = false;
}

void Allocations::share_with(const char* other) {
  if (hook_ != Hook::builder) return;
  use_recorder();
  runtimes::guard([&] {
    jitscope_warn(
        ("the program has " + std::string(other) +
         ", which needs the hook that we use, so later allocations have no constructor names or deaths" +
         (tracer_ ? ", and the heap trace ends there" : ""))
            .c_str());
  });
  end_trace();
}

void Allocations::add_debugger(JS::HandleObject global) {
  if (hook_ == Hook::builder && !wrap_tracking_setter(engine_, global, on_track)) share_with("a Debugger");
}

bool Allocations::on_track(JSContext* engine, unsigned count, JS::Value* values) {
  const JS::CallArgs arguments = JS::CallArgsFromVp(count, values);
  if (Allocations* self = current(); self != nullptr && JS::ToBoolean(arguments.get(0)))
    self->share_with("a Debugger");
  const JS::RootedValue setter(engine, js::GetFunctionNativeReserved(&arguments.callee(), 0));
  return JS::Call(engine, arguments.thisv(), setter, arguments, arguments.rval());
}

bool Allocations::set_hosts_recorder(JS::RecordAllocationsCallback callback, double probability) {
  if (is_calling_engine_ || hook_ == Hook::none) return false;
  hosts_callback_ = callback;
  hosts_probability_ = probability;
  if (callback != nullptr) share_with("an allocation recorder of its own");
  return true;
}

void Allocations::on_recorded(JS::RecordAllocationInfo&& info) {
  Allocations* self = current();
  if (self == nullptr) return;
  const jitscope_allocation allocation{
      .struct_size = sizeof allocation,
      .probability = self->probability_,
      .size = info.size,
      .flags = (info.inNursery ? JITSCOPE_IN_NURSERY : 0) | JITSCOPE_NOT_FOLLOWED,
      .heap = self->followed_.heap(),
      .type = {{info.className},
               utf16_name(info.descriptiveTypeName),
               utf16_name(info.typeName),
               coarse_type(info.coarseType)}};
  if (jitscope_object_allocated(&allocation, nullptr) == JITSCOPE_NOT_RECORDING) self->stop_soon_if_ended();
  if (self->hosts_callback_ != nullptr) self->hosts_callback_(JS::RecordAllocationInfo(info));
}

// Changing hooks discards generated code, which must wait until a script is between two steps.
void Allocations::stop_soon_if_ended() {
  if (hook_ != Hook::none && !runtimes::wanted_sampling()) JS_RequestInterruptCallback(engine_);
}

void Allocations::stop() {
  if (std::exchange(hook_, Hook::none) == Hook::none) return;
  followed_.clear();
  end_trace();
  // Disabling leaves each realm at our rate. Enabling with no callback has each take its Debuggers' again.
  JS::EnableRecordingAllocations(engine_, hosts_callback_, hosts_probability_);
  if (hosts_callback_ == nullptr) JS::DisableRecordingAllocations(engine_);
}

}  // namespace jitscope::spidermonkey
