// The entry point that preload.cjs loads into each process and worker.

#include <jitscope/jitscope.h>

#include <cerrno>
#include <system_error>

#include "common/heap_trace.h"
#include "v8/calls.h"
#include "v8/heap_snapshots.h"
#include "v8/isolate_agent.h"
#include "v8/symbol_rules.h"

namespace jitscope::v8 {
namespace {

const Layout* set_up_process() {
  std::string reason;
  const Layout* layout = find_layout(reason);
  if (layout == nullptr) warn_of_public_api_only(reason);
  if (!install_frame_hook(layout)) {
    jitscope_warn("this V8 does not describe its frames, so interpreted functions count as their callers");
  }
  describe_symbols();
  return layout;
}

// Returns why the isolate is not recorded, or "".
std::string attach(NapiEnv* env, Handle settings) {
  const Engine& v8 = engine();
  if (!v8.refusal.empty()) return v8.refusal;
  const auto setting = [&](const char* name) {
    Handle value = nullptr;
    v8.get_property(env, settings, name, &value);
    return v8.to_string(env, value);
  };
  const jitscope_status status = jitscope_attach("node", setting("version").c_str());
  if (status == JITSCOPE_SYSTEM_ERROR) return std::generic_category().message(errno);
  if (status != JITSCOPE_OK || IsolateAgent::exists_on_this_thread()) return {};

  jitscope_name_thread(setting("thread").c_str());
  runtimes::refuse_heap_trace("V8 tells of neither stores nor roots");
  static const Layout* const layout = set_up_process();
  v8.add_cleanup_hook(
      env, [](void* agent) { delete static_cast<IsolateAgent*>(agent); }, new IsolateAgent(env, layout));
  offer_snapshots(env, settings, setting("thread") != "main" || !setting("launcher").empty());
  trace_calls(env, settings, layout != nullptr);
  return {};
}

}  // namespace
}  // namespace jitscope::v8

extern "C" JITSCOPE_API jitscope::v8::Handle napi_register_module_v1(jitscope::v8::NapiEnv* env,
                                                                     jitscope::v8::Handle settings) {
  const std::string refusal = jitscope::v8::attach(env, settings);
  const auto throw_error = jitscope::v8::engine().throw_error;
  if (!refusal.empty() && throw_error != nullptr) throw_error(env, nullptr, refusal.c_str());
  return settings;
}
