#include "spidermonkey/calls.h"

#include <jitscope/jitscope.h>
#include <js/ArrayBuffer.h>
#include <js/CompilationAndEvaluation.h>
#include <js/GlobalObject.h>
#include <js/PropertyAndElement.h>
#include <js/PropertySpec.h>
#include <js/String.h>
#include <jsapi.h>

#include <array>
#include <optional>

#include "common/flat_string.h"
#include "common/guard.h"
#include "javascript/script_tracer.h"
#include "spidermonkey/versions.h"

namespace jitscope::spidermonkey {
namespace {

using javascript::ScriptTracer;
using mozilla::Utf8Unit;

// Our own calls to the engine come back through the preload's stand-ins.
thread_local bool is_own_work = false;

template <class Body>
auto as_own_work(JSContext* engine, Body body) {
  is_own_work = true;
  auto result = body();
  is_own_work = false;
  JS_ClearPendingException(engine);
  return result;
}

template <void (*kHook)(uint32_t)>
bool call_hook(JSContext* /*engine*/, unsigned count, JS::Value* values) {
  const JS::CallArgs arguments = JS::CallArgsFromVp(count, values);
  if (arguments.get(0).isInt32()) kHook(arguments[0].toInt32());
  arguments.rval().setUndefined();
  return true;
}

bool evaluate(JSContext* engine, const char* name, const std::string& text, JS::MutableHandleValue result) {
  JS::CompileOptions options(engine);
  JS::SourceText<Utf8Unit> source;
  return source.init(engine, text.data(), text.size(), JS::SourceOwnership::Borrowed) &&
         JS::Evaluate(engine, options.setFile(name), source, result);
}

bool add_counters(JSContext* engine, JS::HandleObject hooks) {
  uint64_t* counters = nullptr;
  const size_t size = jitscope_call_counters(&counters) * sizeof *counters;
  if (size == 0) return true;
  const JS::RootedObject buffer(engine, JS::NewArrayBufferWithUserOwnedContents(engine, size, counters));
  return buffer != nullptr && JS_DefineProperty(engine, hooks, "counters", buffer, 0);
}

bool add_hooks_to_realm(JSContext* engine, const ScriptTracer& tracer) {
  static const std::array<JSFunctionSpec, 4> kFunctions = {
      {JS_FN("enter", call_hook<jitscope_enter>, 1, 0), JS_FN("reenter", call_hook<jitscope_reenter>, 1, 0),
       JS_FN("leave", call_hook<jitscope_leave>, 1, 0), JS_FS_END}};
  const JS::RootedObject global(engine, JS::CurrentGlobalOrNull(engine));
  const JS::RootedObject constants(engine, JS_GlobalLexicalEnvironment(global));
  JS::RootedValue value(engine);
  // A prelude that has failed leaves its constants uninitialised.
  if (JS_GetProperty(engine, constants, "$jitscopeBegin", &value) && !value.isUndefined())
    return value.isObject();
  const JS::RootedObject hooks(engine, JS_NewPlainObject(engine));
  return hooks != nullptr && JS_DefineFunctions(engine, hooks, kFunctions.data()) &&
         add_counters(engine, hooks) && JS_DefineProperty(engine, global, ScriptTracer::kHooks, hooks, 0) &&
         evaluate(engine, "jitscope:prelude.js", tracer.prelude(), &value);
}

std::optional<std::u16string> text_of(JSContext* engine, JSString* string) {
  if (string == nullptr) return std::nullopt;
  std::u16string text(JS_GetStringLength(string), 0);
  return JS_CopyStringChars(engine, mozilla::Range(text.data(), text.size()), string) ? std::optional(text)
                                                                                      : std::nullopt;
}

template <class Unit>
std::optional<std::u16string> text_of(JSContext* engine, const JS::SourceText<Unit>& source) {
  if constexpr (std::is_same_v<Unit, char16_t>) {
    return std::u16string(source.get(), source.length());
  } else {
    return text_of(engine, JS_NewStringCopyUTF8N(engine, JS::UTF8Chars(source.get(), source.length())));
  }
}

template <class Unit>
bool call_with(JSContext* engine, Compilation kind, const JS::ReadOnlyCompileOptions& given,
               const std::u16string& rewritten, const HostCall<Unit>& call) {
  // The engine would fetch a lazy source from its file again, without the hooks.
  JS::CompileOptions options(engine, given);
  options.setSourceIsLazy(false);
  const auto text = [&] {
    if constexpr (std::is_same_v<Unit, char16_t>) {
      return std::u16string_view(rewritten);
    } else {
      return runtimes::to_utf8({.utf16 = rewritten});
    }
  }();
  JS::SourceText<Unit> source;
  if (!source.init(engine, text.data(), text.size(), JS::SourceOwnership::Borrowed)) return false;
  if (kind != Compilation::evaluation) return as_own_work(engine, [&] { return call(options, source); });
  // Once the script has begun to run, a failure is its own.
  if (as_own_work(engine, [&] { return JS::Compile(engine, options, source); }) == nullptr) return false;
  call(options, source);
  return true;
}

bool is_programs(const char* name) {
  return name != nullptr && !std::string_view(name).starts_with("resource:///org/gnome/gjs/");
}

}  // namespace

template <class Unit>
void compile_with_hooks(JSContext* engine, Compilation kind, const JS::ReadOnlyCompileOptions& options,
                        JS::SourceText<Unit>& source, const HostCall<Unit>& call) {
  bool is_done = false;
  runtimes::guard([&] {
    const ScriptTracer* tracer =
        is_own_work || !is_programs(file_of(options)) ? nullptr : ScriptTracer::get();
    if (tracer == nullptr || JS_IsExceptionPending(engine)) return;
    const auto text = as_own_work(engine, [&] { return text_of(engine, source); });
    if (!text) return;
    uint64_t* counters = nullptr;
    const javascript::Script script{*text, file_of(options), kind == Compilation::module,
                                    std::max(options.lineno, 1U), jitscope_call_counters(&counters)};
    const auto compile_rewritten = [&](const std::u16string& rewritten) {
      return is_done = as_own_work(engine, [&] { return add_hooks_to_realm(engine, *tracer); }) &&
                       call_with(engine, kind, options, rewritten, call);
    };
    const auto compile_original = [&] {
      is_done = true;
      return call(options, source) || kind == Compilation::evaluation;
    };
    tracer->compile(script, {compile_rewritten, compile_original});
  });
  if (!is_done) call(options, source);
}

template void compile_with_hooks(JSContext*, Compilation, const JS::ReadOnlyCompileOptions&,
                                 JS::SourceText<char16_t>&, const HostCall<char16_t>&);
template void compile_with_hooks(JSContext*, Compilation, const JS::ReadOnlyCompileOptions&,
                                 JS::SourceText<Utf8Unit>&, const HostCall<Utf8Unit>&);

}  // namespace jitscope::spidermonkey
