#include "v8/calls/contexts.h"

#include "common/patch.h"
#include "v8/calls/stack_traces.h"

namespace jitscope::v8 {
namespace {

// Returns a v8::Maybe, whose low byte is 0 if an exception is pending.
using ContextInitialiser = uint16_t (*)(Handle context);

ContextInitialiser original_initialiser = nullptr;
bool is_watching_contexts = false;
thread_local const Contexts* thread_contexts = nullptr;
thread_local Isolate* contexts_isolate = nullptr;  // An addon may run another on the same thread.

// Near the end of the stack, the program gets the RangeError in place of a context without hooks.
uint16_t initialise_context(Handle context) {
  const uint16_t result = original_initialiser(context);
  const bool wants_hooks = static_cast<uint8_t>(result) != 0 && thread_contexts != nullptr &&
                           thread_contexts->are_all_traced() &&
                           engine().current_isolate() == contexts_isolate;
  return !wants_hooks || thread_contexts->add_hooks(context) ? result : 0;
}

}  // namespace

bool watch_for_contexts() {
  ContextInitialiser function = nullptr;
  bind(function, {"_ZN4node24InitializeContextRuntimeEN2v85LocalINS0_7ContextEEE"});
  is_watching_contexts = runtimes::Patch::wrap(function, initialise_context, original_initialiser);
  return is_watching_contexts;
}

Contexts::Contexts(NapiEnv* env, const javascript::ScriptTracer& tracer, bool is_known_version)
    : env_(env), tracer_(tracer), hooks_(env, is_known_version) {
  thread_contexts = this;
  contexts_isolate = engine().current_isolate();
  repair_stack_traces(env);
}

Contexts::~Contexts() {
  repair_stack_traces(nullptr);
  thread_contexts = nullptr;
}

bool Contexts::are_all_traced() const { return is_watching_contexts && hooks_.fit_any_context(); }

bool Contexts::has_hooks(Handle context) const { return repairer_of(env_, context) != nullptr; }

bool Contexts::add_hooks(Handle context) const {
  const CallApi& api = call_api();
  NapiScope* scope = nullptr;
  engine().open_scope(env_, &scope);
  api.enter(context);
  const Handle hooks = hooks_.make();
  const bool is_done =
      hooks != nullptr &&
      api.set(api.global_of(context), context, make_string(env_, javascript::ScriptTracer::kHooks), hooks) &&
      run_script(env_, context, tracer_.prelude()) != nullptr && add_repairer(env_, context);
  api.exit(context);
  engine().close_scope(env_, scope);
  return is_done;
}

}  // namespace jitscope::v8
