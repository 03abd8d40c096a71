#include "v8/modules/vitest_maps.h"

#include <jitscope/jitscope.h>

#include <string>
#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "javascript/test_runners.h"
#include "v8/calls/call_api.h"
#include "v8/modules/module_edits.h"

namespace jitscope::v8 {
namespace {

decltype(CallApi::compile_module) next_module_compiler = nullptr;

// Null for any other module.
[[gnu::noinline]] Handle edited_vitest(const Source& source) {
  NapiEnv* env = environment_for_edits();
  Handle edited = nullptr;
  runtimes::guard([&] {
    const std::string url =
        env != nullptr && source.name != nullptr ? engine().to_string(env, source.name) : "";
    if (!javascript::is_part_of_vitest(url)) return;
    const std::u16string original = text_of(env, source.text);
    std::u16string text;
    javascript::ask_for_source_maps({.source = original, .url = url}, text);
    if (!text.empty()) edited = make_string(env, text);
  });
  return edited;
}

// A code cache would be of the unchanged text.
[[gnu::noinline]] Handle compile_vitest(Isolate* isolate, Source* source, Handle text, int reason) {
  std::swap(source->text, text);
  const Handle module = next_module_compiler(isolate, source, 0, reason);
  std::swap(source->text, text);
  return module;
}

// It ends in a jump, and so is in no stack of the compiler's.
Handle watch_for_vitest(Isolate* isolate, Source* source, int options, int reason) {
  const Handle text = edited_vitest(*source);
  return text != nullptr ? compile_vitest(isolate, source, text, reason)
                         : next_module_compiler(isolate, source, options, reason);
}

}  // namespace

void ask_vitest_for_source_maps() {
  if (jitscope_wants_calls(nullptr) == 0 && call_api().is_complete)
    runtimes::Patch::wrap(call_api().compile_module, watch_for_vitest, next_module_compiler);
}

}  // namespace jitscope::v8
