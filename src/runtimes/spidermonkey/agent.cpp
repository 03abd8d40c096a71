// The hooks that preload.c passes the host's calls to. Each gets the real function first. An attach has no
// preload, and comes through the two functions at the end.

#include <dlfcn.h>
#include <jitscope/jitscope.h>
#include <js/CompileOptions.h>
#include <js/Debug.h>
#include <js/GlobalObject.h>
#include <js/Interrupt.h>
#include <js/SourceText.h>
#include <jsapi.h>

#include <array>
#include <climits>
#include <cstring>

#include "common/awaiters.h"
#include "common/file_url.h"
#include "common/guard.h"
#include "common/script_source.h"
#include "common/symbol_rules.h"
#include "spidermonkey/attachment.h"
#include "spidermonkey/calls.h"
#include "spidermonkey/context.h"
#include "spidermonkey/frames/builtins.h"
#include "spidermonkey/frames/known_scripts.h"
#include "spidermonkey/frames/stack_hook.h"
#include "spidermonkey/versions.h"

namespace jitscope::spidermonkey {
namespace {

void describe_binary(const void* address, const char* name) {
  const jitscope_binary binary{
      .struct_size = sizeof binary, .address = reinterpret_cast<uint64_t>(address), .name = name};
  if (address != nullptr) jitscope_binary_added(&binary);
}

void describe_engine() {
  describe_binary(reinterpret_cast<const void*>(&JS_GetImplementationVersion), "[SpiderMonkey]");
  describe_binary(dlsym(RTLD_DEFAULT, "gjs_context_new"), "[gjs]");
  // The labels that the engine gives its own work, and the symbols of a build that has them.
  runtimes::classify(JITSCOPE_ACTIVITY_COMPILE, "",
                     {"Baseline script compilation", "Ion script compilation", "script parsing",
                      "script emit", "script delazify", "js::jit::IonCompileTask", "js::frontend::"});
  runtimes::classify(
      JITSCOPE_ACTIVITY_GC, "",
      {"js::gc::GCRuntime::", "js::GCParallelTask", "js::Nursery::collect", "Minor GC", "Major GC"});
  runtimes::explain("JSON. Parse or stringify less, or less often", {"JSON.parse", "JSON.stringify"});
  runtimes::explain("capturing stack traces. Create fewer Errors", {"js::SavedStacks::saveCurrentStack"});
}

// The engine tells a host of a script's source map only through a Debugger.
template <class Char>
void announce_source_map(std::string_view script, std::basic_string_view<Char> source) {
  std::string url;
  if constexpr (sizeof(Char) == 1) {
    url = runtimes::source_map_url_in_utf8(source);
  } else {
    url = runtimes::source_map_url_in({.utf16 = source});
  }
  std::array<char, PATH_MAX> path;
  runtimes::announce_source_map(runtimes::path_of_url(script, path), std::move(url));
}

template <class Unit>
using Compile = void* (*)(JSContext*, const JS::ReadOnlyCompileOptions&, JS::SourceText<Unit>&, void*);

template <class Unit>
void* compile(Compilation kind, Compile<Unit> real, JSContext* engine,
              const JS::ReadOnlyCompileOptions& given, JS::SourceText<Unit>& original, void* value) {
  void* result = nullptr;
  compile_with_hooks<Unit>(engine, kind, given, original, [&](const auto& options, auto& source) {
    if (file_of(options) != nullptr && jitscope_is_recording() != 0) {
      runtimes::guard([&] {
        const std::basic_string_view text(source.get(), source.length());
        KnownScript::note(file_of(options), options.lineno, text, kColumns);
        if (const Context* context = Context::of(engine); context != nullptr && context->labels)
          context->labels->clear();
        announce_source_map(file_of(options), text);
      });
    }
    result = real(engine, options, source, value);
    // An evaluation returns a bool, and so sets only the lowest byte.
    return (reinterpret_cast<uintptr_t>(result) & (kind == Compilation::evaluation ? 0xff : UINTPTR_MAX)) !=
           0;
  });
  return result;
}

// The engine has one slot for each callback. Ours stays there, and calls the host's.
template <class Callback>
Callback replace(Callback (*real)(JSContext*, Callback), JSContext* engine, Callback callback,
                 Callback Context::HostCallbacks::*slot) {
  Context* context = Context::of(engine);
  return context != nullptr ? std::exchange(context->host.*slot, callback) : real(engine, callback);
}

Allocations* allocations_of(JSContext* engine) {
  Context* context = Context::of(engine);
  return context != nullptr ? context->allocations.get() : nullptr;
}

bool join(const char* version) {
  runtimes::guard(describe_engine);
  if (jitscope_attach("spidermonkey", version) != JITSCOPE_OK) return false;
  runtimes::guard([] { runtimes::refuse_awaiters("jitscope does not follow them on SpiderMonkey"); });
  runtimes::guard(announce_builtins);
  jitscope_set_stack_hook(name_stack);
  HeapSnapshots::offer();
  return true;
}

}  // namespace

extern "C" {

JITSCOPE_API void jitscope_mozjs_start(const char* version) { join(version); }

JITSCOPE_API JSContext* jitscope_mozjs_new_context(decltype(&JS_NewContext) real, uint32_t max_bytes,
                                                   JSRuntime* parent) {
  JSContext* engine = real(max_bytes, parent);
  if (engine != nullptr && jitscope_is_recording() != 0) {
    runtimes::guard([&] { Context::adopt(engine); });
    JS_AddInterruptCallback(engine, Context::on_interrupt);
  }
  return engine;
}

JITSCOPE_API void jitscope_mozjs_destroy_context(decltype(&JS_DestroyContext) real, JSContext* engine) {
  if (Context* ending = Context::of(engine)) ending->snapshots->take_at_exit();
  const auto context = Context::release(engine);  // The engine uses its stack to the last.
  real(engine);
}

JITSCOPE_API void jitscope_mozjs_collect(decltype(&JS_GC) real, JSContext* engine, JS::GCReason reason) {
  if (Context* context = Context::of(engine); context != nullptr && is_gjs_shutdown(reason)) {
    if (context->allocations) context->allocations->end_trace();
    context->snapshots->take_at_exit();
  }
  real(engine, reason);
}

JITSCOPE_API void jitscope_mozjs_set_stack(decltype(&js::SetContextProfilingStack) real, JSContext* engine,
                                           ProfilingStack* stack) {
  Context* context = Context::of(engine);
  real(engine, context != nullptr ? context->switch_stack(stack) : stack);
}

// The host's own profiler may stop; ours does not.
JITSCOPE_API void jitscope_mozjs_enable_stack(decltype(&js::EnableContextProfilingStack) real,
                                              JSContext* engine, bool enabled) {
  if (Context::of(engine) == nullptr) real(engine, enabled);
}

// A version that has no `intervals` ignores that argument.
JITSCOPE_API void jitscope_mozjs_set_marker(decltype(&set_markers) real, JSContext* engine,
                                            EventMarker events, IntervalMarker intervals) {
  Context* context = Context::of(engine);
  real(engine, context != nullptr ? context->switch_markers(events, intervals) : events, intervals);
}

JITSCOPE_API JS::GCSliceCallback jitscope_mozjs_set_slice_callback(decltype(&JS::SetGCSliceCallback) real,
                                                                   JSContext* engine,
                                                                   JS::GCSliceCallback callback) {
  return replace(real, engine, callback, &Context::HostCallbacks::slice);
}

// After version 102, the engine has a list of these callbacks instead.
JITSCOPE_API JS::GCNurseryCollectionCallback jitscope_mozjs_set_nursery_callback(
    decltype(&add_nursery_callback) real, JSContext* engine, JS::GCNurseryCollectionCallback callback) {
  return replace(real, engine, callback, &Context::HostCallbacks::nursery);
}

JITSCOPE_API JSObject* jitscope_mozjs_new_global(decltype(&JS_NewGlobalObject) real, JSContext* engine,
                                                 const JSClass* type, JSPrincipals* principals,
                                                 JS::OnNewGlobalHookOption hook,
                                                 const JS::RealmOptions& options) {
  const JS::RootedObject global(engine, real(engine, type, principals, hook, options));
  if (Allocations* allocations = allocations_of(engine); allocations != nullptr && global != nullptr)
    allocations->add_realm(global);
  return global;
}

JITSCOPE_API bool jitscope_mozjs_define_debugger(decltype(&JS_DefineDebuggerObject) real, JSContext* engine,
                                                 JS::HandleObject global) {
  if (!real(engine, global)) return false;
  if (Allocations* allocations = allocations_of(engine)) allocations->add_debugger(global);
  return true;
}

JITSCOPE_API void jitscope_mozjs_set_tenured_callback(decltype(&JS_SetObjectsTenuredCallback) real,
                                                      JSContext* engine, JSObjectsTenuredCallback callback,
                                                      void* data) {
  Allocations* allocations = allocations_of(engine);
  if (allocations == nullptr) return real(engine, callback, data);
  allocations->followed().chain(callback, data);
}

JITSCOPE_API void jitscope_mozjs_enable_recording(decltype(&JS::EnableRecordingAllocations) real,
                                                  JSContext* engine, JS::RecordAllocationsCallback callback,
                                                  double probability) {
  Allocations* allocations = allocations_of(engine);
  if (allocations == nullptr || !allocations->set_hosts_recorder(callback, probability))
    real(engine, callback, probability);
}

JITSCOPE_API void jitscope_mozjs_disable_recording(decltype(&JS::DisableRecordingAllocations) real,
                                                   JSContext* engine) {
  Allocations* allocations = allocations_of(engine);
  if (allocations == nullptr || !allocations->set_hosts_recorder(nullptr, 0)) real(engine);
}

// NOLINTBEGIN(bugprone-macro-parentheses): Unit is a type.
#define COMPILE_HOOK(name, kind, Unit)                                                  \
  JITSCOPE_API void* jitscope_mozjs_##name(Compile<Unit> real, JSContext* engine,       \
                                           const JS::ReadOnlyCompileOptions& options,   \
                                           JS::SourceText<Unit>& source, void* value) { \
    return compile(Compilation::kind, real, engine, options, source, value);            \
  }
// NOLINTEND(bugprone-macro-parentheses)

COMPILE_HOOK(compile_utf8, script, mozilla::Utf8Unit)
COMPILE_HOOK(compile_utf16, script, char16_t)
COMPILE_HOOK(compile_module_utf8, module, mozilla::Utf8Unit)
COMPILE_HOOK(compile_module_utf16, module, char16_t)
COMPILE_HOOK(evaluate_utf8, evaluation, mozilla::Utf8Unit)
COMPILE_HOOK(evaluate_utf16, evaluation, char16_t)

JITSCOPE_API void jitscope_agent_attach() {
  const char* description = JS_GetImplementationVersion();
  if (join(description + std::strcspn(description, "0123456789"))) runtimes::guard(attach);
}

JITSCOPE_API void jitscope_agent_detach() { detach(); }

}  // extern "C"

}  // namespace jitscope::spidermonkey
