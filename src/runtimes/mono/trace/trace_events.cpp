#include "mono/trace/trace_events.h"

#include <dlfcn.h>
#include <mono/metadata/profiler.h>
#include <pthread.h>

#include <algorithm>

#include "common/guard.h"
#include "common/heap_trace.h"
#include "common/imports.h"
#include "mono/compiled_methods.h"
#include "mono/trace/class_references.h"
#include "mono/trace/register_stub.h"
#include "mono/trace/settings.h"
#include "mono/trace/stopped_world.h"
#include "mono/trace/tracer_lock.h"
#include "mono/trace/wrappers.h"

namespace jitscope::mono {
namespace {

struct State {
  TracerLock lock;
  std::unordered_map<MonoMethod*, Wrapper> wrappers;  // Under the lock.
};

State* state;  // Never freed.

// Of the collection for which the calling thread holds the lock.
thread_local MonoHeap* collecting = nullptr;
thread_local std::optional<bool> is_full;

thread_local bool has_made_handle = false;

// Those that the thread has met. Mono never frees one.
thread_local std::array<MonoMethod*, 6> allocators{};
thread_local uint8_t allocator_count = 0;

template <class Body>
void trace(Body body) {
  state->lock.run(body);
}

Wrapper kind_of(MonoMethod* method) {
  const auto found = state->wrappers.find(method);
  return found != state->wrappers.end() ? found->second : Wrapper::none;
}

Passage passage_of(Wrapper kind) {
  return kind == Wrapper::to_native ? Passage::to_native : Passage::to_managed;
}

void on_allocation(MonoObject* object, const uint64_t* registers) {
  Mutator* own = state->lock.own_mutator();
  if (own == nullptr) return;
  ObjectType* type = nullptr;
  runtimes::guard([&] {
    announce_due_lines();
    ObjectType& found = own->types.of(object);
    if (found.references == nullptr) {
      const runtimes::ReferenceMap references = references_of(mono_object_get_class(object));
      trace([&](MonoHeap& tracer) { found.references = &tracer.keep(references); });
    }
    type = &found;
  });
  if (type == nullptr) return trace([](MonoHeap& /*tracer*/) { throw std::bad_alloc(); });
  jitscope_allocation allocation = describe(object, size_of(object), 1, *type);
  allocation.fp = registers[kFramePointer];
  allocation.pc = registers[kReturnAddress];
  allocation.sp = reinterpret_cast<uint64_t>(registers + kReturnAddress + 1);
  state->lock.run_at(
      registers, [&](MonoHeap& tracer) { tracer.born(allocation, *type->references); }, Turn::last);
}

void on_enter(MonoMethod* method, const uint64_t* registers) {
  // For an allocator, clearing the stack is all there is to do.
  if (std::find(allocators.begin(), allocators.end(), method) != allocators.end()) return;
  has_made_handle = false;
  state->lock.run_at(registers, [&](MonoHeap& tracer) {
    const Wrapper kind = kind_of(method);
    if (kind == Wrapper::allocator) allocators[allocator_count++ % allocators.size()] = method;
    if (kind == Wrapper::to_native || kind == Wrapper::to_managed) tracer.enter(method, passage_of(kind));
  });
}

void on_leave(MonoMethod* method, const uint64_t* registers) {
  state->lock.run_at(registers, [&](MonoHeap& tracer) {
    const Wrapper kind = kind_of(method);
    if (kind == Wrapper::handle_getter) tracer.revive_result();
    if (kind == Wrapper::handle_setter && !has_made_handle) tracer.reread_handles();
    if (kind == Wrapper::to_native || kind == Wrapper::to_managed) tracer.leave(method, passage_of(kind));
    if (kind == Wrapper::to_native && runtimes::WriteGuard::is_displaced())
      throw MonoHeap::Stop{"native code has taken over SIGSEGV"};
  });
}

// The compiler and the runtime's own waits count as native code. Else each allocation of another thread would
// have to stop them by a signal.
void on_runtime_entered(MonoMethod* method, const uint64_t* registers) {
  state->lock.run_at(registers, [&](MonoHeap& tracer) { tracer.enter(method, Passage::to_runtime); });
}

void on_runtime_left(MonoMethod* method, const uint64_t* registers) {
  state->lock.run_at(registers, [&](MonoHeap& tracer) { tracer.leave(method, Passage::to_runtime); });
}

template <auto wait, class... Arguments>
int wait_parked(Arguments... arguments) {
  const Mutator* own = Mutator::current();
  if (own == nullptr || own->is_parked() || collecting != nullptr) return wait(arguments...);
  with_registers<on_runtime_entered>(nullptr, static_cast<MonoMethod*>(nullptr));
  const int result = wait(arguments...);
  with_registers<on_runtime_left>(nullptr, static_cast<MonoMethod*>(nullptr));
  return result;
}

void on_shutdown(void* /*nothing*/, const uint64_t* registers) {
  state->lock.run_at(registers, [](MonoHeap& tracer) {
    tracer.find_changes();
    throw MonoHeap::Stop{nullptr};
  });
}

MonoProfilerCallInstrumentationFlags choose_calls(MonoProfiler* /*profiler*/, MonoMethod* method) {
  Wrapper kind = Wrapper::none;
  if (state->lock.is_on()) kind = classify_wrapper(method);
  trace([&](MonoHeap& /*tracer*/) {
    if (kind != Wrapper::none) state->wrappers[method] = kind;
    if (kind == Wrapper::none) state->wrappers.erase(method);
  });
  if (kind == Wrapper::none) return MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
  if (kind == Wrapper::allocator) return MONO_PROFILER_CALL_INSTRUMENTATION_ENTER;
  if (kind == Wrapper::handle_getter) return MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE;
  return static_cast<MonoProfilerCallInstrumentationFlags>(
      MONO_PROFILER_CALL_INSTRUMENTATION_ENTER | MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE |
      MONO_PROFILER_CALL_INSTRUMENTATION_EXCEPTION_LEAVE);
}

void on_method_ready(MonoProfiler* profiler, MonoMethod* method, MonoJitInfo* info) {
  Dl_info file;
  if (state->lock.is_on() && info != nullptr && dladdr(mono_jit_info_get_code_start(info), &file) != 0)
    trace([](MonoHeap& /*tracer*/) { throw MonoHeap::Stop{"Mono runs precompiled code; give it -O=-aot"}; });
  with_registers<on_runtime_left>(profiler, method);
}

void on_gc_event(MonoProfiler* /*profiler*/, MonoProfilerGCEvent event, uint32_t generation,
                 mono_bool /*is_serial*/) {
  if (event == MONO_GC_EVENT_PRE_STOP_WORLD_LOCKED) {
    is_full.reset();
    trace([](MonoHeap& tracer) {
      state->lock.keep();
      collecting = &tracer;
      tracer.open_heap();
    });
  }
  if (collecting == nullptr) return;
  if (event == MONO_GC_EVENT_START) is_full = generation > 0 || is_full.value_or(false);
  if (event == MONO_GC_EVENT_PRE_START_WORLD) collecting->note_survivors(is_full == false);
  if (event == MONO_GC_EVENT_POST_START_WORLD) {
    trace([](MonoHeap& tracer) { tracer.end_collection(is_full); });
    collecting = nullptr;
    state->lock.release();
  }
}

void on_root_range(MonoProfiler* /*profiler*/, const mono_byte* start, uintptr_t size,
                   MonoGCRootSource source, const void* /*key*/, const char* /*name*/) {
  if (source == MONO_ROOT_SOURCE_HANDLE) {
    if (Mutator* own = state->lock.own_mutator())
      trace([&](MonoHeap& /*tracer*/) { own->set_handle_stack(start); });
  } else if (source != MONO_ROOT_SOURCE_STACK && size >= sizeof(uint64_t)) {
    trace([&](MonoHeap& tracer) {
      tracer.add_range(reinterpret_cast<const uint64_t*>(start), size / sizeof(uint64_t),
                       source == MONO_ROOT_SOURCE_DOMAIN && size >= kMinPageSize / 4);
    });
  }
}

bool is_strong(MonoGCHandleType type) {
  return type == MONO_GC_HANDLE_NORMAL || type == MONO_GC_HANDLE_PINNED;
}

void listen_to_roots(MonoProfilerHandle profiler) {
  mono_profiler_set_gc_root_register_callback(profiler, on_root_range);
  mono_profiler_set_gc_root_unregister_callback(
      profiler, [](MonoProfiler* /*profiler*/, const mono_byte* start) {
        trace([&](MonoHeap& tracer) { tracer.remove_range(start); });
      });
  mono_profiler_set_gc_handle_created_callback(
      profiler, [](MonoProfiler* /*profiler*/, uint32_t handle, MonoGCHandleType type, MonoObject* object) {
        has_made_handle = true;
        if (is_strong(type))
          trace([&](MonoHeap& tracer) { tracer.add_handle(handle, object, type == MONO_GC_HANDLE_PINNED); });
      });
  mono_profiler_set_gc_handle_deleted_callback(
      profiler, [](MonoProfiler* /*profiler*/, uint32_t handle, MonoGCHandleType type) {
        if (is_strong(type)) trace([&](MonoHeap& tracer) { tracer.remove_handle(handle); });
      });
  mono_profiler_set_gc_finalizing_object_callback(profiler,
                                                  [](MonoProfiler* /*profiler*/, MonoObject* object) {
                                                    trace([&](MonoHeap& tracer) { tracer.finalize(object); });
                                                  });
  mono_profiler_set_gc_finalized_object_callback(profiler,
                                                 [](MonoProfiler* /*profiler*/, MonoObject* /*object*/) {
                                                   trace([](MonoHeap& tracer) { tracer.end_finalizer(); });
                                                 });
}

void listen(MonoProfilerHandle profiler) {
  mono_profiler_set_gc_allocation_callback(profiler, with_registers<on_allocation>);
  mono_profiler_set_call_instrumentation_filter_callback(profiler, choose_calls);
  mono_profiler_set_method_enter_callback(profiler, with_registers<on_enter>);
  mono_profiler_set_method_leave_callback(profiler, with_registers<on_leave>);
  mono_profiler_set_method_exception_leave_callback(profiler, with_registers<on_leave>);
  mono_profiler_set_jit_begin_callback(profiler, with_registers<on_runtime_entered>);
  mono_profiler_set_jit_failed_callback(profiler, with_registers<on_runtime_left>);
  mono_profiler_set_jit_done_callback(profiler, on_method_ready);
  mono_profiler_set_gc_event_callback(profiler, on_gc_event);
  mono_profiler_set_gc_moves_callback(
      profiler, [](MonoProfiler* /*profiler*/, MonoObject* const* pairs, uint64_t count) {
        if (collecting != nullptr) collecting->note_moves({pairs, count});
      });
  mono_profiler_set_runtime_initialized_callback(profiler, [](MonoProfiler* /*profiler*/) {
    trace([](MonoHeap& /*tracer*/) { runtimes::WriteGuard::install(); });
  });
  // What Mono frees as it shuts down was alive to the program's end.
  mono_profiler_set_runtime_shutdown_begin_callback(
      profiler, [](MonoProfiler* /*profiler*/) { jitscope_call_with_registers(on_shutdown, nullptr); });
  listen_to_roots(profiler);
}

bool refuse(const std::string& reason) {
  runtimes::refuse_heap_trace(reason);
  return false;
}

}  // namespace

bool trace_heap(std::string_view version) {
  jitscope_trace_request request{.struct_size = sizeof request};
  if (jitscope_wants_heap_trace(&request) != JITSCOPE_OK) return false;
  if (!version.starts_with("6.8.") && !version.starts_with("6.12."))
    return refuse("Mono " + std::string(version) + " is not a version that we know");
  if (!kCanClearFrames)
    return refuse(
        "on this architecture Mono cannot clear new frames, whose old contents would keep objects alive");
  if (const std::string setting = conflicting_setting(); !setting.empty())
    return refuse("Mono's heap cannot be traced with " + setting);
  if (!StoppedWorld::prepare()) return refuse("no real-time signal is free");
  if (mono_profiler_enable_allocations() == 0) return refuse("Mono had started before its agent");
  if (!runtimes::begin_heap_trace(request)) return false;

  state = new State{TracerLock(request)};
  pthread_atfork(nullptr, nullptr, [] { state->lock.abandon(); });
  apply_trace_settings();
  ObjectTypes::follow_unloads();
  listen(mono_profiler_create(nullptr));
  const auto* mono = reinterpret_cast<const void*>(&mono_profiler_create);
  runtimes::replace_import(mono, "pthread_cond_wait",
                           wait_parked<pthread_cond_wait, pthread_cond_t*, pthread_mutex_t*>);
  runtimes::replace_import(
      mono, "pthread_cond_timedwait",
      wait_parked<pthread_cond_timedwait, pthread_cond_t*, pthread_mutex_t*, const timespec*>);
  return true;
}

}  // namespace jitscope::mono
