#include "v8/calls/stack_traces.h"

#include <array>

#include "common/guard.h"
#include "common/patch.h"
#include "javascript/script_tracer.h"
#include "v8/calls/call_api.h"
#include "v8/calls/rewritten_scripts.h"

namespace jitscope::v8 {
namespace {

constexpr std::string_view kRepairerKey = "jitscope";

const std::string* script = nullptr;  // Never freed.
thread_local NapiEnv* repair_env = nullptr;

// Takes a script's name.
Handle has_shared_name(NapiEnv* env, void* call) {
  Handle name = nullptr;
  size_t count = 1;
  bool is_shared = false;
  Handle result = nullptr;
  call_api().get_arguments(env, call, &count, &name, nullptr, nullptr);
  runtimes::guard([&] { is_shared = is_shared_name(engine().to_string(env, name)); });
  call_api().create_uint32(env, is_shared ? 1 : 0, &result);
  return result;
}

// Takes a script's name and hash, a line and a column.
Handle original_column(NapiEnv* env, void* call) {
  std::array<Handle, 4> arguments{};
  size_t count = arguments.size();
  javascript::Place place;
  Handle result = nullptr;
  call_api().get_arguments(env, call, &count, arguments.data(), nullptr, nullptr);
  call_api().get_uint32(env, arguments[2], &place.line);
  call_api().get_uint32(env, arguments[3], &place.column);
  runtimes::guard([&] {
    if (const auto* shifts =
            shifts_of(engine().to_string(env, arguments[0]), engine().to_string(env, arguments[1])))
      place.column = shifts->original_column(place);
  });
  call_api().create_uint32(env, place.column, &result);
  return result;
}

// Node formats every stack trace there, or hands it to Error.prepareStackTrace. The arguments are the error's
// context, the error, and the array of call sites.
void before_prepare_stack_trace(const runtimes::Patch::Arguments& arguments) {
  if (repair_env == nullptr || !has_rewritten_scripts()) return;
  if (const Handle repair = repairer_of(repair_env, reinterpret_cast<Handle>(arguments.registers[0])))
    call_quietly(repair_env, repair, {reinterpret_cast<Handle>(arguments.registers[2])});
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

void repair_stack_traces(NapiEnv* env) { repair_env = env; }

bool add_repairer(NapiEnv* env, Handle context) {
  const CallApi& api = call_api();
  std::array<Handle, 2> look_ups{};
  if (engine().create_function(env, "", 0, has_shared_name, nullptr, look_ups.data()) != 0 ||
      engine().create_function(env, "", 0, original_column, nullptr, &look_ups[1]) != 0)
    return false;
  const Handle make = run_script(env, context, *script);
  const Handle repair =
      make != nullptr ? api.call_in(make, context, make, look_ups.size(), look_ups.data()) : nullptr;
  return repair != nullptr &&
         api.set(api.extras_of(context), context, make_string(env, kRepairerKey), repair);
}

Handle repairer_of(NapiEnv* env, Handle context) {
  const CallApi& api = call_api();
  const Handle repair = api.get(api.extras_of(context), context, make_string(env, kRepairerKey));
  return repair != nullptr && api.is_function(repair) ? repair : nullptr;
}

}  // namespace jitscope::v8
