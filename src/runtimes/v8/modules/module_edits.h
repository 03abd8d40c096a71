#pragma once

// Adds calls to the text of one of Node's built-in modules, as Node compiles it. This reaches only a module
// that is not in the start-up snapshot, and it costs nothing until the program loads that module.

#include <span>
#include <string_view>

#include "v8/engine/engine.h"

namespace jitscope::v8 {

// Its texts must last as long as the process.
struct ModuleEdit {
  // `after` must end its line, so that stack traces keep their lines and columns.
  struct Insertion {
    std::string_view after;
    std::string_view text;
  };

  std::string_view name;
  std::span<const Insertion> insertions;
  std::string_view epilogue;                     // It goes at the end of the module.
  Handle (*callback)(NapiEnv* env, void* call);  // The module has it as `$jitscope`.
  std::string_view loss;                         // For a warning, if the module cannot be edited.
};

// Patches V8. Call it before any thread runs JavaScript.
void edit_builtin_module(const ModuleEdit& edit);

// For the calling thread. Call it with null before that environment is freed.
void apply_module_edits(NapiEnv* env);
NapiEnv* environment_for_edits();

}  // namespace jitscope::v8
