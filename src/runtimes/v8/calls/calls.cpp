#include "v8/calls/calls.h"

#include <jitscope/jitscope.h>

#include <array>
#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "javascript/script_tracer.h"
#include "v8/calls/call_api.h"
#include "v8/calls/call_hooks.h"
#include "v8/calls/coverage.h"
#include "v8/calls/rewritten_scripts.h"
#include "v8/calls/stack_traces.h"

namespace jitscope::v8 {
namespace {

using javascript::ScriptTracer;
using runtimes::Patch;

constexpr int kConsumeCodeCache = 1;

// One isolate's main context, which alone has the hooks.
struct Realm {
  NapiEnv* env;
  const ScriptTracer& tracer;
  bool has_hooks = false;
  uint32_t counters = 0;

  Handle global() const {
    Handle result = nullptr;
    call_api().get_global(env, &result);
    return result;
  }

  std::u16string text_of(Handle value) const {
    size_t size = 0;
    call_api().get_utf16(env, value, nullptr, 0, &size);
    std::u16string text(size, 0);
    call_api().get_utf16(env, value, text.data(), size + 1, &size);
    return text;
  }
};

thread_local Realm* current = nullptr;  // Also null while a script is being compiled.
CallApi originals;
bool is_patched = false;

// `original(options)` compiles `source`.
template <class Original>
Handle compile(Handle context, Source& source, int options, bool is_module,
               bool (*is_wanted)(std::string_view name), Original original) {
  if (current == nullptr) return original(options);
  Realm& realm = *std::exchange(current, nullptr);
  std::optional<Handle> result;
  runtimes::guard([&] {
    const std::string name = engine().to_string(realm.env, source.name);
    note_script(name, std::nullopt);
    if (context == nullptr || *call_api().global_of(context) != *realm.global() || !is_wanted(name)) {
      if (name.starts_with('/') || name.starts_with("file:"))
        ScriptTracer::list_as_untraced({.url = name}, "node:vm may run it in another context");
      return;
    }
    if (!realm.has_hooks || is_measuring_coverage())
      return ScriptTracer::list_as_untraced({.url = name},
                                            "V8 measures its coverage, which hooks would change");
    const std::u16string text = realm.text_of(source.text);
    const auto compile_rewritten = [&](const std::u16string& rewritten) {
      Handle string = nullptr;
      if (call_api().create_utf16(realm.env, rewritten.data(), rewritten.size(), &string) != 0) return false;
      const javascript::Place start{static_cast<uint32_t>(source.line_offset + 1),
                                    static_cast<uint32_t>(source.column_offset + 1)};
      note_script(name, javascript::ColumnShifts(rewritten, start));
      std::array<uint64_t, 32> try_catch;
      call_api().begin_try(try_catch.data(), engine().current_isolate());
      std::swap(source.text, string);
      // V8 checks only the length of cached code's source, and another run may have had other numbers.
      result = original(options == kConsumeCodeCache ? 0 : options);
      std::swap(source.text, string);
      call_api().end_try(try_catch.data());
      if (*result == nullptr) note_script(name, std::nullopt);
      return *result != nullptr;
    };
    realm.tracer.compile({.source = text, .url = name, .is_module = is_module, .counters = realm.counters},
                         {compile_rewritten, [&] { return result.emplace(original(options)) != nullptr; }});
  });
  current = &realm;
  return result ? *result : original(options);
}

bool is_programs(std::string_view name) { return !name.starts_with("node:") && !name.ends_with("]-wrapper"); }

// Any other script may be run in any context.
bool is_main_script(std::string_view name) {
  return name == "[eval]" || name == "[stdin]" || name == "[worker eval]";
}

Handle compile_function(Handle context, Source* source, size_t count, Handle* parameters, size_t scope_count,
                        Handle* scopes, int options, int reason) {
  return compile(scope_count == 0 ? context : nullptr, *source, options, false, is_programs, [&](int given) {
    return originals.compile_function(context, source, count, parameters, scope_count, scopes, given, reason);
  });
}

Handle compile_module(Isolate* isolate, Source* source, int options, int reason) {
  return compile(engine().current_context(isolate), *source, options, true, is_programs,
                 [&](int given) { return originals.compile_module(isolate, source, given, reason); });
}

Handle compile_script(Isolate* isolate, Source* source, int options, int reason) {
  return compile(engine().current_context(isolate), *source, options, false, is_main_script,
                 [&](int given) { return originals.compile_script(isolate, source, given, reason); });
}

// Returns why it cannot, or null.
const char* patch_compiler() {
  const CallApi& api = call_api();
  if (!api.is_complete || !watch_for_coverage() || !prepare_to_repair_stack_traces() ||
      !Patch::wrap(api.compile_function, compile_function, originals.compile_function) ||
      !Patch::wrap(api.compile_module, compile_module, originals.compile_module))
    return "the compiler of this V8 cannot be patched";
  // The one calls the other, and in some builds begins with a branch.
  if (!Patch::wrap(api.compile_script, compile_script, originals.compile_script) &&
      !Patch::wrap(api.compile_script_inside, compile_script, originals.compile_script))
    jitscope_warn("on this build of Node, code from --eval or standard input is not traced");
  return nullptr;
}

}  // namespace

void prepare_to_trace_calls() {
  if (ScriptTracer::get() == nullptr) return;
  const char* problem = patch_compiler();
  if (problem != nullptr) jitscope_warn((std::string("calls are not traced: ") + problem).c_str());
  is_patched = problem == nullptr;
}

void trace_calls(NapiEnv* env, bool is_known_version) {
  const ScriptTracer* tracer = is_patched ? ScriptTracer::get() : nullptr;
  if (tracer == nullptr) return;
  // Coverage would list our prelude too.
  Realm realm{env, *tracer, !is_measuring_coverage()};
  if (realm.has_hooks) {
    const Handle hooks = make_call_hooks(env, is_known_version);
    realm.counters = add_call_counters(env, hooks);
    engine().set_property(env, realm.global(), ScriptTracer::kHooks, hooks);
    // None of the program has run yet, so this fails only in a worker that is being terminated.
    if (evaluate(env, tracer->prelude()) == nullptr) return;
    repair_stack_traces(env);
  }
  current = new Realm(realm);
}

void stop_tracing_calls() {
  delete std::exchange(current, nullptr);
  stop_repairing_stack_traces();
  forget_rewritten_scripts();
  forget_call_hooks();
}

}  // namespace jitscope::v8
