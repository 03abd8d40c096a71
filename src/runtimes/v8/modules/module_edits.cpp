#include "v8/modules/module_edits.h"

#include <jitscope/jitscope.h>

#include <algorithm>
#include <array>
#include <vector>

#include "common/guard.h"
#include "v8/calls/call_api.h"

namespace jitscope::v8 {
namespace {

FunctionCompiler next_compiler = nullptr;
std::vector<ModuleEdit>* edits = nullptr;  // Never freed, since workers can outlive static destructors.
thread_local NapiEnv* edit_env = nullptr;

void warn_of_loss(const ModuleEdit& edit) {
  jitscope_warn(("on this build of Node, " + std::string(edit.loss)).c_str());
}

// A ShadowRealm has its own copy of a module, which must get no function of the main context.
[[gnu::noinline]] const ModuleEdit* find_edit(Handle context, const Source& source) {
  std::array<char, 64> name{};
  if (edit_env == nullptr || source.name == nullptr ||
      engine().get_string(edit_env, source.name, name.data(), name.size(), nullptr) != 0)
    return nullptr;
  const auto edit = std::find_if(edits->begin(), edits->end(),
                                 [&](const ModuleEdit& each) { return each.name == name.data(); });
  if (edit == edits->end() || !call_api().is_complete) return nullptr;
  Handle global = nullptr;
  call_api().get_global(edit_env, &global);
  return *global == *call_api().global_of(context) ? &*edit : nullptr;
}

// Null if the module is not as we know it.
Handle edited_text(const ModuleEdit& edit, Handle original) {
  std::string text = engine().to_string(edit_env, original);
  for (const ModuleEdit::Insertion& insertion : edit.insertions) {
    const size_t at = text.find(insertion.after);
    if (at == std::string::npos) {
      warn_of_loss(edit);
      return nullptr;
    }
    text.insert(at + insertion.after.size(), insertion.text);
  }
  return make_string(edit_env, text.append(edit.epilogue));
}

Handle compile_edited(Handle context, Source* source, size_t count, Handle* parameters, size_t scope_count,
                      Handle* scopes, int options, int reason) {
  const ModuleEdit& edit = *find_edit(context, *source);
  Handle text = nullptr;
  Handle callback = nullptr;
  Handle scope = engine().new_object(engine().current_isolate());
  runtimes::guard([&] { text = edited_text(edit, source->text); });
  if (text == nullptr || engine().create_function(edit_env, "", 0, edit.callback, nullptr, &callback) != 0 ||
      !call_api().set(scope, context, make_string(edit_env, "$jitscope"), callback))
    return next_compiler(context, source, count, parameters, scope_count, scopes, options, reason);
  std::swap(source->text, text);
  // Node's code cache is of the unchanged text.
  const Handle function = next_compiler(context, source, count, parameters, 1, &scope, 0, reason);
  std::swap(source->text, text);
  return function;
}

// It ends in a jump, and so is in no stack of the compiler's.
Handle watch_for_modules(Handle context, Source* source, size_t count, Handle* parameters, size_t scope_count,
                         Handle* scopes, int options, int reason) {
  const FunctionCompiler compiler =
      scope_count == 0 && find_edit(context, *source) != nullptr ? compile_edited : next_compiler;
  return compiler(context, source, count, parameters, scope_count, scopes, options, reason);
}

}  // namespace

void edit_builtin_module(const ModuleEdit& edit) {
  if (edits == nullptr) edits = new std::vector<ModuleEdit>;
  static const bool is_watching = wrap_function_compiler(watch_for_modules, next_compiler);
  is_watching ? edits->push_back(edit) : warn_of_loss(edit);
}

void apply_module_edits(NapiEnv* env) { edit_env = env; }

NapiEnv* environment_for_edits() { return edit_env; }

}  // namespace jitscope::v8
