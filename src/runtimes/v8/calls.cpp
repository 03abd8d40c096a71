#include "v8/calls.h"

#include <jitscope/jitscope.h>

#include <array>
#include <utility>

#include "common/decoder.h"
#include "common/guard.h"
#include "common/patch.h"
#include "javascript/script_tracer.h"
#include "v8/call_api.h"
#include "v8/call_hooks.h"

namespace jitscope::v8 {
namespace {

using javascript::ScriptTracer;
using runtimes::Patch;

constexpr int kConsumeCodeCache = 1;

// One isolate's main context, which alone has the hooks.
struct Realm {
  NapiEnv* env;
  const ScriptTracer& tracer;
  NapiReference* evaluate_apart = nullptr;

  Handle string(const std::string& text) const {
    Handle result = nullptr;
    call_api().create_utf8(env, text.data(), text.size(), &result);
    return result;
  }

  Handle global() const {
    Handle result = nullptr;
    call_api().get_global(env, &result);
    return result;
  }

  // Null if it throws.
  Handle call(NapiReference* reference, std::initializer_list<Handle> arguments) const {
    Handle function = nullptr;
    Handle result = nullptr;
    if (call_api().get_referent(env, reference, &function) == 0 &&
        call_api().call(env, global(), function, arguments.size(), arguments.begin(), &result) == 0)
      return result;
    call_api().clear_exception(env, &result);
    return nullptr;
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

// `original(options)` compiles `source`.
template <class Original>
Handle compile(Handle context, Source& source, int options, bool is_module,
               bool (*is_wanted)(std::string_view name), Original original) {
  if (current == nullptr) return original(options);
  Realm& realm = *std::exchange(current, nullptr);
  std::optional<Handle> result;
  runtimes::guard([&] {
    const std::string name = engine().to_string(realm.env, source.name);
    if (context == nullptr || *call_api().global_of(context) != *realm.global() || !is_wanted(name)) {
      if (name.starts_with('/') || name.starts_with("file:"))
        ScriptTracer::list_as_untraced({.url = name}, "node:vm may run it in another context");
      return;
    }
    const std::u16string text = realm.text_of(source.text);
    const auto compile_rewritten = [&](const std::u16string& rewritten) {
      Handle string = nullptr;
      if (call_api().create_utf16(realm.env, rewritten.data(), rewritten.size(), &string) != 0) return false;
      std::array<uint64_t, 32> try_catch;
      call_api().begin_try(try_catch.data(), engine().current_isolate());
      std::swap(source.text, string);
      // V8 checks only the length of cached code's source, and another run may have had other numbers.
      result = original(options == kConsumeCodeCache ? 0 : options);
      std::swap(source.text, string);
      call_api().end_try(try_catch.data());
      return *result != nullptr;
    };
    realm.tracer.compile({.source = text, .url = name, .is_module = is_module, .has_source_maps = true},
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
  if (const char* problem = runtimes::why_no_decoder()) return problem;
  if (!api.is_complete || !Patch::wrap(api.compile_function, compile_function, originals.compile_function) ||
      !Patch::wrap(api.compile_module, compile_module, originals.compile_module))
    return "the compiler of this V8 cannot be patched";
  // The one calls the other, and in some builds begins with a branch.
  if (!Patch::wrap(api.compile_script, compile_script, originals.compile_script) &&
      !Patch::wrap(api.compile_script_inside, compile_script, originals.compile_script))
    jitscope_warn("on this build of Node, code from --eval or standard input is not traced");
  return nullptr;
}

}  // namespace

void trace_calls(NapiEnv* env, Handle settings, bool is_known_version) {
  const ScriptTracer* tracer = ScriptTracer::get();
  if (tracer == nullptr) return;
  const auto refuse = [](const char* reason) {
    jitscope_warn((std::string("calls are not traced: ") + reason).c_str());
  };
  static const char* const problem = patch_compiler();
  if (problem != nullptr) return refuse(problem);

  Realm realm{env, *tracer};
  Handle value = nullptr;
  engine().get_property(env, settings, "evaluateApart", &value);
  call_api().create_reference(env, value, 1, &realm.evaluate_apart);
  engine().set_property(env, realm.global(), ScriptTracer::kHooks, make_call_hooks(env, is_known_version));
  if (call_api().run_script(env, realm.string(tracer->prelude()), &value) != 0) {
    call_api().clear_exception(env, &value);
    return refuse("the hooks could not be set up; are the built-in objects frozen?");
  }
  current = new Realm(realm);
  engine().add_cleanup_hook(
      env, [](void* /*data*/) { delete std::exchange(current, nullptr); }, nullptr);
}

}  // namespace jitscope::v8
