#include "v8/calls/stack_traces.h"

#include <array>

#include "common/guard.h"
#include "common/patch.h"
#include "javascript/script_tracer.h"
#include "v8/calls/call_api.h"
#include "v8/calls/rewritten_scripts.h"

namespace jitscope::v8 {
namespace {

const std::string* script = nullptr;  // Never freed.
thread_local OwnFunction repair;

// Takes a script's name, a line and a column.
Handle original_column(NapiEnv* env, void* call) {
  std::array<Handle, 3> arguments{};
  size_t count = arguments.size();
  javascript::Place place;
  Handle result = nullptr;
  call_api().get_arguments(env, call, &count, arguments.data(), nullptr, nullptr);
  call_api().get_uint32(env, arguments[1], &place.line);
  call_api().get_uint32(env, arguments[2], &place.column);
  runtimes::guard([&] {
    if (const auto* shifts = shifts_of(engine().to_string(env, arguments[0])))
      place.column = shifts->original_column(place);
  });
  call_api().create_uint32(env, place.column, &result);
  return result;
}

// Node formats every stack trace there, or hands it to Error.prepareStackTrace. The third argument is the
// array of call sites.
void before_prepare_stack_trace(const runtimes::Patch::Arguments& arguments) {
  if (has_rewritten_scripts()) repair({reinterpret_cast<Handle>(arguments.registers[2])});
}

}  // namespace

bool prepare_to_repair_stack_traces() {
  script = new std::string(javascript::read_own_script("call_sites.js"));
  void* function = dlsym(
      RTLD_DEFAULT,
      "_ZN4node25PrepareStackTraceCallbackEN2v85LocalINS0_7ContextEEENS1_INS0_5ValueEEENS1_INS0_5ArrayEEE");
  return !script->empty() && function != nullptr &&
         runtimes::Patch::listen(function, before_prepare_stack_trace);
}

void repair_stack_traces(NapiEnv* env) {
  Handle look_up = nullptr;
  engine().create_function(env, "", 0, original_column, nullptr, &look_up);
  repair = OwnFunction(env, OwnFunction(env, evaluate(env, *script))({look_up}));
}

void stop_repairing_stack_traces() { repair = {}; }

}  // namespace jitscope::v8
