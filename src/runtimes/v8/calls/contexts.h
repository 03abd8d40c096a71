#pragma once

// Declares the call hooks in each context of an isolate. A vm.Script can run in any context, so a new context
// gets them as Node makes it, before the program or its sandbox object can see anything of it.
//
// Each context has its own functions, and nothing outside it refers to them. So they neither lead to another
// context nor keep theirs alive.

#include "javascript/script_tracer.h"
#include "v8/calls/call_hooks.h"

namespace jitscope::v8 {

// Patches Node. Call it once, before any thread runs JavaScript.
bool watch_for_contexts();

// Those of the current isolate. It follows the contexts that its thread makes while it exists.
class Contexts {
 public:
  Contexts(NapiEnv* env, const javascript::ScriptTracer& tracer, bool is_known_version);
  Contexts(const Contexts&) = delete;
  Contexts& operator=(const Contexts&) = delete;
  ~Contexts();

  // Whether every context that the program makes will have the hooks. If not, only the main one has.
  bool are_all_traced() const;

  bool has_hooks(Handle context) const;
  uint32_t counters() const { return hooks_.counters(); }

  // Returns false, and leaves the exception pending, if V8 throws.
  bool add_hooks(Handle context) const;

 private:
  NapiEnv* env_;
  const javascript::ScriptTracer& tracer_;
  CallHooks hooks_;
};

}  // namespace jitscope::v8
