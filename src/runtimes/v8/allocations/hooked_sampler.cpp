#include "v8/allocations/hooked_sampler.h"

#include <algorithm>
#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "v8/allocations/object_types.h"
#include "v8/engine/generations.h"

namespace jitscope::v8 {
namespace {

using runtimes::ObjectState;
using runtimes::Outcome;
using runtimes::Patch;

struct Hooks {
  decltype(Engine::make_weak) make_weak = nullptr;
  decltype(Engine::start_sampler) start_sampler = nullptr;
  decltype(Engine::stop_sampler) stop_sampler = nullptr;
  Engine::WeakCallback samplers_callback = nullptr;
};

// What the self-check saw of the objects that it had sampled.
struct Probe {
  Engine::WeakCallback callback = nullptr;
  uint64_t largest = 0;
  bool is_plausible = true;
};

Hooks hooks;
thread_local HookedSampler* running_sampler = nullptr;
thread_local Probe* probe = nullptr;

// V8's record of a sample starts with the object's size.
uint64_t size_in(const void* record) { return *static_cast<const uint64_t*>(record); }

}  // namespace

bool HookedSampler::patch_engine() {
  const Engine& v8 = engine();
  static const bool is_patched = has_object_types() &&
                                 Patch::wrap(v8.make_weak, on_make_weak, hooks.make_weak) &&
                                 Patch::wrap(v8.start_sampler, on_start, hooks.start_sampler) &&
                                 Patch::wrap(v8.stop_sampler, on_stop, hooks.stop_sampler);
  return is_patched;
}

bool HookedSampler::passes_self_check(NapiEnv* env) {
  static const bool passed = [&] {
    const Engine& v8 = engine();
    if (!patch_engine()) return false;
    constexpr size_t kLength = 1000;
    constexpr uint64_t kInterval = 64;
    HeapProfiler* profiler = v8.heap_profiler(v8.current_isolate());
    Probe seen;
    Handle array = nullptr;
    hooks.start_sampler(profiler, kInterval, 1, 0, nullptr);
    probe = &seen;
    for (int i = 0; i < 4; ++i) v8.create_array(env, kLength, &array);
    probe = nullptr;
    hooks.stop_sampler(profiler);
    if (!seen.is_plausible || seen.largest != offset::kArrayData + kLength * sizeof(Tagged) ||
        array == nullptr || !find_page_flags(Object(*array))) {
      return false;
    }
    hooks.samplers_callback = seen.callback;
    return true;
  }();
  return passed;
}

HookedSampler::HookedSampler(NapiEnv* env, uint64_t interval) : env_(env), interval_(interval) {
  hooks.start_sampler(engine().heap_profiler(isolate_), interval, 1, 0, nullptr);
  running_sampler = this;
}

HookedSampler::~HookedSampler() {
  if (running_sampler != this) return;
  runtimes::guard([&] {
    report_types(true);
    stop(runtimes::outcome_at_heap_end());
  });
}

void HookedSampler::detach() {
  if (running_sampler == this) stop(Outcome::alive);
  buffers_.detach();
}

void HookedSampler::stop(Outcome outcome) {
  running_sampler = nullptr;
  hooks.stop_sampler(engine().heap_profiler(isolate_));  // It destroys the handles.
  buffers_.stop(outcome);
  untyped_ = {};
  awaiting_interrupt_ = {};
  survivors_.clear(outcome);
}

// The program gets the sampler if it asks for it, and cannot stop ours by accident.
bool HookedSampler::on_start(HeapProfiler* profiler, uint64_t interval, int depth, int flags,
                             void* callback) {
  if (running_sampler != nullptr) {
    running_sampler->stop(Outcome::abandoned);
    jitscope_warn("recording allocations stopped early: V8 has one heap sampler, and the program started it");
  }
  return hooks.start_sampler(profiler, interval, depth, flags, callback);
}

void HookedSampler::on_stop(HeapProfiler* profiler) {
  if (running_sampler == nullptr) hooks.stop_sampler(profiler);
}

void HookedSampler::on_make_weak(Tagged* location, void* parameter, Engine::WeakCallback callback, int type) {
  if (probe != nullptr) {
    uint64_t size = 0;
    probe->is_plausible = probe->is_plausible &&
                          try_read(reinterpret_cast<uint64_t>(parameter), &size, sizeof size) &&
                          (probe->callback == nullptr || probe->callback == callback);
    probe->callback = callback;
    probe->largest = std::max(probe->largest, size);
  } else if (callback == hooks.samplers_callback && running_sampler != nullptr) {
    const void* frame = __builtin_frame_address(0);
    runtimes::guard([&] {
      if (running_sampler->add(location, parameter, frame)) callback = on_death;
    });
  }
  hooks.make_weak(location, parameter, callback, type);
}

// The object is still a filler, so its type waits for the next sample, collection or interrupt.
bool HookedSampler::add(Handle handle, const void* record, const void* frame) {
  report_types(false);
  const Object object(*handle);
  const bool is_in_nursery = is_young(object.address());
  jitscope_allocation allocation{.struct_size = sizeof allocation,
                                 .probability = runtimes::chance_by_bytes(size_in(record), interval_),
                                 .size = size_in(record),
                                 .address = object.address(),
                                 .flags = is_in_nursery ? JITSCOPE_IN_NURSERY : 0,
                                 .heap = heap_,
                                 .type = {.coarse = JITSCOPE_COARSE_OTHER}};
  runtimes::start_stack_above(frame, allocation);
  uint64_t id = 0;
  jitscope_object_allocated(&allocation, &id);
  if (!std::exchange(is_interrupt_due_, true)) engine().request_interrupt(isolate_, on_interrupt, nullptr);
  if (id == 0) return false;
  const auto key = reinterpret_cast<uint64_t>(record);
  untyped_.push_back(key);
  survivors_.add(id, {key, handle}, is_in_nursery);
  return true;
}

void HookedSampler::on_death(const WeakInfo& info) {
  if (running_sampler != nullptr)
    running_sampler->survivors_.remove(reinterpret_cast<uint64_t>(info.parameter), Outcome::freed);
  hooks.samplers_callback(info);
}

void HookedSampler::on_interrupt(Isolate* /*isolate*/, void* /*data*/) {
  if (running_sampler == nullptr) return;
  running_sampler->is_interrupt_due_ = false;
  runtimes::guard([] {
    runtimes::wanted_sampling() ? running_sampler->report_types(true) : running_sampler->stop(Outcome::alive);
  });
}

// An interrupt can be long in coming to an interpreted loop. Until then only young objects are surely whole:
// those of a snapshot that is being read are not, and they are all old.
void HookedSampler::report_types(bool is_between_steps) {
  if (is_between_steps) {
    untyped_.insert(untyped_.end(), awaiting_interrupt_.begin(), awaiting_interrupt_.end());
    awaiting_interrupt_.clear();
  }
  for (const uint64_t key : std::exchange(untyped_, {})) {
    const auto* entry = survivors_.find(key);
    if (entry == nullptr || entry->handle.has_type) continue;
    const Handle handle = entry->handle.handle;
    const uint64_t id = entry->id;
    const ObjectType type = type_of(env_, handle, is_between_steps || survivors_.is_young(key));
    type.report(id);
    if (!type.is_final) {
      awaiting_interrupt_.push_back(key);
    } else if (auto* typed = survivors_.find(key)) {  // V8 may have allocated, and so moved the entry.
      typed->handle.has_type = true;
    }
  }
}

void HookedSampler::before_collection() { report_types(false); }

void HookedSampler::after_collection(bool is_full) {
  if (running_sampler != this) return;
  survivors_.sweep_young([](const Sample& sample) {
    const Object object(*sample.handle);
    return is_young(object.address()) ? ObjectState::young() : ObjectState::old(object.address());
  });
  buffers_.after_collection(is_full);
  jitscope_heap_collected(heap_, is_full ? 1 : 0);
}

}  // namespace jitscope::v8
