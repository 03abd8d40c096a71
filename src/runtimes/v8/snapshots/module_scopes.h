#pragma once

// Keeps the variables of CommonJS modules in the snapshot at exit. They would otherwise die with the module's
// last callback, just before that snapshot. This follows each module's scope with a weak handle, which does
// not affect the program, and holds the surviving scopes for the snapshot.

#include <jitscope/jitscope.h>

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "v8/engine/engine.h"

namespace jitscope::v8 {

class ModuleScopes {
 public:
  // For the current isolate and context, in a version of V8 whose layout is known. Null if it cannot be done.
  static std::unique_ptr<ModuleScopes> follow(NapiEnv* env);

  ModuleScopes(Tagged native_context, void* event_loop);
  ModuleScopes(const ModuleScopes&) = delete;
  ModuleScopes& operator=(const ModuleScopes&) = delete;
  ~ModuleScopes();

  // Keeps the scopes alive until this is destroyed.
  void hold();

  // Whether a collection has freed the scope of the first script.
  bool has_lost_main_scope() const;

 private:
  static void on_code_event(void* context, const jitscope_code_event* event);
  static void before_collection(Isolate* isolate, int type, int flags);
  static void after_collection(Isolate* isolate, int type, int flags);
  void add_strong_handles();
  void drop_strong_handles();
  void note_current_scope(std::string_view file);
  void point_at(Tagged*& weak_handle, Tagged object);

  Isolate* isolate_ = engine().current_isolate();
  void* event_loop_;
  std::string main_file_;
  bool is_holding_ = false;
  // V8 sets a weak handle to null when its object dies.
  Tagged* native_context_ = nullptr;
  std::unordered_map<std::string, Tagged*>
      scopes_;  // By file, so a module that is loaded again has only one.
  std::vector<Tagged*> held_;
};

}  // namespace jitscope::v8
