#include "v8/calls/calls.h"

#include <jitscope/jitscope.h>

#include <memory>
#include <optional>
#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "v8/calls/code_caches.h"
#include "v8/calls/contexts.h"
#include "v8/calls/coverage.h"
#include "v8/calls/error_lines.h"
#include "v8/calls/rewritten_scripts.h"
#include "v8/calls/stack_traces.h"

namespace jitscope::v8 {
namespace {

using javascript::ScriptTracer;
using runtimes::Patch;

struct TracedIsolate {
  NapiEnv* env;
  const ScriptTracer& tracer;
  Isolate* isolate = engine().current_isolate();
  std::optional<Contexts> contexts;  // None if V8 has measured coverage from the start.
};

thread_local TracedIsolate* current = nullptr;  // Also null while a script is being compiled.
Compilers originals;
bool is_patched = false;

enum class Unit { function, function_with_scopes, module, script };

bool is_programs(std::string_view name) { return !name.starts_with("node:") && !name.ends_with("]-wrapper"); }

// Any other script may be run in any context.
bool is_main_script(std::string_view name) {
  return name == "[eval]" || name == "[stdin]" || name == "[worker eval]";
}

// Why a script of the program's must stay as it is, or null.
const char* obstacle_to(const TracedIsolate& traced, Handle context, std::string_view name, Unit unit) {
  if (!traced.contexts || is_measuring_coverage())
    return "V8 measures its coverage, which hooks would change";
  if (unit == Unit::function_with_scopes) return "it has contextExtensions, which could see our hooks";
  if (context == nullptr || !traced.contexts->has_hooks(context) ||
      (unit == Unit::script && !traced.contexts->are_all_traced() && !is_main_script(name)))
    return "it may run in a context that cannot be traced";
  return nullptr;
}

// `original(options)` compiles `source`. Returns none if it was not called.
template <class Original>
std::optional<Handle> compile_traced(const TracedIsolate& traced, Source& source, const std::string& name,
                                     int options, Unit unit, const Original& original) {
  std::optional<Handle> result;
  const std::u16string text = text_of(traced.env, source.text);
  const javascript::Script script{.source = text,
                                  .url = name,
                                  .is_module = unit == Unit::module,
                                  .first_line = int64_t{source.line_offset} + 1,
                                  .counters = traced.contexts->counters(),
                                  .first_column = int64_t{source.column_offset} + 1};
  const auto compile_rewritten = [&](const std::u16string& rewritten) {
    Handle string = make_string(traced.env, rewritten);
    if (string == nullptr) return false;
    note_rewritten_script(name, rewritten,
                          javascript::ColumnShifts(rewritten, script.first_line, script.first_column));
    const TryCatch quiet;
    // Cached code has no hooks, so we cannot use it. But the program is told whether V8 would have.
    if (options == kConsumeCodeCache && original(options) == nullptr) return false;
    std::swap(source.text, string);
    result = original(options == kConsumeCodeCache ? 0 : options);
    std::swap(source.text, string);
    if (*result == nullptr) return false;
    const auto script_id = unit == Unit::function ? call_api().script_id_of_function
                           : unit == Unit::module ? call_api().script_id_of_module
                                                  : engine().script_id;
    if (script_id != nullptr) note_script_id(name, script_id(*result));
    return true;
  };
  const auto compile_original = [&] {
    note_plain_script(name);
    return result.emplace(original(options)) != nullptr;
  };
  traced.tracer.compile(script, {compile_rewritten, compile_original});
  return result;
}

// A script without a name is an addon's or ours, since node:vm gives at least an empty one.
template <class Original>
Handle compile(Handle context, Source& source, int options, Unit unit, Original original) {
  if (current == nullptr || source.name == nullptr || current->isolate != engine().current_isolate())
    return original(options);
  TracedIsolate& traced = *std::exchange(current, nullptr);
  std::optional<Handle> result;
  runtimes::guard([&] {
    const std::string name = engine().to_string(traced.env, source.name);
    if (!is_programs(name)) return;
    if (const char* obstacle = obstacle_to(traced, context, name, unit)) {
      note_plain_script(name);
      return ScriptTracer::list_as_untraced({.url = name}, obstacle);
    }
    result = compile_traced(traced, source, name, options, unit, original);
  });
  current = &traced;
  return result ? *result : original(options);
}

Handle compile_function(Handle context, Source* source, size_t count, Handle* parameters, size_t scope_count,
                        Handle* scopes, int options, int reason) {
  return compile(context, *source, options, scope_count == 0 ? Unit::function : Unit::function_with_scopes,
                 [&](int given) {
                   return originals.function(context, source, count, parameters, scope_count, scopes, given,
                                             reason);
                 });
}

Handle compile_module(Isolate* isolate, Source* source, int options, int reason) {
  return compile(engine().current_context(isolate), *source, options, Unit::module,
                 [&](int given) { return originals.module(isolate, source, given, reason); });
}

Handle compile_script(Isolate* isolate, Source* source, int options, int reason) {
  return compile(engine().current_context(isolate), *source, options, Unit::script,
                 [&](int given) { return originals.script(isolate, source, given, reason); });
}

// Returns why it cannot, or null.
const char* patch_compiler() {
  const CallApi& api = call_api();
  if (!api.is_complete || !watch_for_coverage() || !prepare_to_repair_stack_traces() ||
      !wrap_function_compiler(compile_function, originals.function) ||
      !Patch::wrap(api.compile_module, compile_module, originals.module))
    return "the compiler of this V8 cannot be patched";
  // The one calls the other, and in some builds begins with a branch.
  if (!Patch::wrap(api.compile_script, compile_script, originals.script) &&
      !Patch::wrap(api.compile_script_inside, compile_script, originals.script))
    jitscope_warn("on this build of Node, code from --eval, standard input or vm.Script is not traced");
  prepare_to_repair_coverage();
  // Without these two, `calls` lists the scripts of node:vm as untraced.
  if (prepare_to_clean_code_caches(originals)) watch_for_contexts();
  if (!prepare_to_repair_error_lines())
    jitscope_warn("on this build of Node, the line of source that an error quotes may show call hooks");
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
  auto traced = std::make_unique<TracedIsolate>(env, *tracer);
  // Coverage would list our prelude too.
  if (!is_measuring_coverage()) {
    const TryCatch quiet;
    // None of the program has run yet, so this fails only in a worker that is being terminated.
    if (!traced->contexts.emplace(env, *tracer, is_known_version)
             .add_hooks(engine().current_context(traced->isolate)))
      return;
  }
  clean_code_caches(env);
  repair_error_lines(env);
  current = traced.release();
}

void stop_tracing_calls() {
  delete std::exchange(current, nullptr);
  clean_code_caches(nullptr);
  repair_error_lines(nullptr);
  forget_rewritten_scripts();
}

}  // namespace jitscope::v8
