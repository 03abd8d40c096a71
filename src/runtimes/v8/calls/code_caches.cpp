#include "v8/calls/code_caches.h"

#include <vector>

#include "common/guard.h"
#include "common/patch.h"
#include "javascript/plan.h"
#include "v8/calls/rewritten_scripts.h"
#include "v8/engine/heap.h"

namespace jitscope::v8 {
namespace {

using CacheMaker = void* (*)(Handle compiled);

struct CacheApi {
  Compilers compilers;
  const Layout* layout = nullptr;
  CacheMaker of_script = nullptr;
  CacheMaker of_module = nullptr;
  CacheMaker of_function = nullptr;
  Handle (*script_of_module)(Handle module) = nullptr;
  Handle (*text_of_function)(Handle function, Handle context) = nullptr;
};

CacheApi cache_api;
thread_local NapiEnv* cache_env = nullptr;

// Bits of v8::ScriptOriginOptions.
constexpr int kSharedCrossOrigin = 1;
constexpr int kModuleOrigin = 8;

// A v8::ScriptCompiler::Source. The rest is empty, and V8 writes to some of it.
struct WholeSource {
  Source start{};
  std::array<uint64_t, 28> rest{};
};

// Returns false if the script of `function`, a SharedFunctionInfo, has no hooks. It reads the heap before it
// allocates, since that may move objects.
bool find_original(Object function, Source& source) {
  const Object object = function.field(cache_api.layout->function_script).as(cache_api.layout->types.script);
  const std::string name = to_utf8(object.field(offset::kScriptName));
  if (!was_rewritten(name)) return false;
  const FlatString flat = flat_string(object.field(offset::kScriptSource));
  std::u16string text(flat.utf16);
  for (const char letter : flat.latin1) text.push_back(static_cast<uint8_t>(letter));
  const std::u16string original = javascript::without_insertions(text);
  if (original.size() == text.size()) return false;
  source.line_offset = object.integer(offset::kScriptLineOffset);
  source.column_offset = object.integer(offset::kScriptColumnOffset);
  source.name = make_string(cache_env, name);
  source.text = make_string(cache_env, original);
  return source.text != nullptr;
}

// `compile` makes of a Source what `make_cache` takes. If it fails, V8 will reject the cache of the rewritten
// script, because the length of its text differs.
template <class Compile>
void* cache_without_hooks(CacheMaker make_cache, Handle compiled, Object function, const Compile& compile) {
  Handle twin = nullptr;
  runtimes::guard([&] {
    WholeSource source{{.origin_flags = kSharedCrossOrigin}};
    if (cache_env == nullptr || !find_original(function, source.start)) return;
    const TryCatch quiet;
    twin = compile(source.start);
  });
  return make_cache(twin != nullptr ? twin : compiled);
}

void* cache_script(Handle script) {
  return cache_without_hooks(cache_api.of_script, script, Object(*script), [](Source& source) {
    return cache_api.compilers.script(engine().current_isolate(), &source, 0, 0);
  });
}

void* cache_module(Handle script) {
  return cache_without_hooks(cache_api.of_module, script, Object(*script), [](Source& source) {
    source.origin_flags |= kModuleOrigin;
    const Handle module = cache_api.compilers.module(engine().current_isolate(), &source, 0, 0);
    return module != nullptr ? cache_api.script_of_module(module) : nullptr;
  });
}

// V8 gives the text of such a function as "function (a, b) {".
std::vector<Handle> parameters_of(Handle function, Handle context) {
  const std::u16string text = text_of(cache_env, cache_api.text_of_function(function, context));
  std::vector<Handle> parameters;
  const size_t end = std::min(text.find(')'), text.size());
  for (size_t at = text.find('(') + 1; at < end;) {
    const size_t next = text.find_first_of(u",)", at);
    parameters.push_back(make_string(cache_env, std::u16string_view(text).substr(at, next - at)));
    at = text.find_first_not_of(u", ", next);
  }
  return parameters;
}

void* cache_function(Handle function) {
  const Object shared = Object(*function).field(cache_api.layout->closure_function);
  return cache_without_hooks(cache_api.of_function, function, shared, [&](Source& source) {
    const Handle context = engine().current_context(engine().current_isolate());
    std::vector<Handle> parameters = parameters_of(function, context);
    return cache_api.compilers.function(context, &source, parameters.size(), parameters.data(), 0, nullptr, 0,
                                        0);
  });
}

bool wrap_cache_maker(const char* name, CacheMaker replacement, CacheMaker& original) {
  CacheMaker function = nullptr;
  return bind(function, {name}) && runtimes::Patch::wrap(function, replacement, original);
}

}  // namespace

bool prepare_to_clean_code_caches(const Compilers& compilers) {
  CacheApi& api = cache_api;
  std::string reason;
  api.compilers = compilers;
  api.layout = find_layout(reason);
  return api.layout != nullptr && compilers.script != nullptr &&
         bind(api.script_of_module, {"_ZN2v86Module22GetUnboundModuleScriptEv"}) &&
         bind(api.text_of_function, {"_ZN2v88Function21FunctionProtoToStringENS_5LocalINS_7ContextEEE"}) &&
         wrap_cache_maker("_ZN2v814ScriptCompiler15CreateCodeCacheENS_5LocalINS_13UnboundScriptEEE",
                          cache_script, api.of_script) &&
         wrap_cache_maker("_ZN2v814ScriptCompiler15CreateCodeCacheENS_5LocalINS_19UnboundModuleScriptEEE",
                          cache_module, api.of_module) &&
         wrap_cache_maker("_ZN2v814ScriptCompiler26CreateCodeCacheForFunctionENS_5LocalINS_8FunctionEEE",
                          cache_function, api.of_function);
}

void clean_code_caches(NapiEnv* env) { cache_env = env; }

}  // namespace jitscope::v8
