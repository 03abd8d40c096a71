#include "v8/calls/call_hooks.h"

#include <jitscope/jitscope.h>

#include <array>

#include "v8/calls/call_api.h"

namespace jitscope::v8 {
namespace {

using Hook = void (*)(uint32_t id);

// A loop in Maglev's code looks for interrupts only when a budget runs out, which can be a billion steps.
// Hooks make each step a hundred times longer, so a timeout or a termination would wait for minutes. V8 does
// look as a function begins, so now and then an entry calls an empty one.
constexpr uint32_t kEntriesBetweenPolls = 1 << 14;
thread_local OwnFunction empty_function;
// This model is read without a call.
__attribute__((tls_model("initial-exec"))) thread_local uint32_t entries = 0;

template <Hook kHook>
void poll_and_call(uint32_t id) {
  if (kHook == jitscope_enter && ++entries % kEntriesBetweenPolls == 0) empty_function({});
  kHook(id);
}

// v8::FunctionCallbackInfo points to the arguments until V8 14, and is the frame that holds them from then
// on.
template <Hook kHook, bool kIsFrame>
void call_slowly(const uint64_t* info) {
  poll_and_call<kHook>((kIsFrame ? info[10] : *reinterpret_cast<const Tagged*>(info[1])) >> 32);
}

template <Hook kHook>
void call_fast(void* /*receiver*/, uint32_t id) {
  kHook(id);
}

template <Hook kHook>
Handle call_by_napi(NapiEnv* env, void* call) {
  size_t count = 1;
  Handle argument = nullptr;
  uint32_t id = 0;
  if (call_api().get_arguments(env, call, &count, &argument, nullptr, nullptr) == 0 &&
      call_api().get_uint32(env, argument, &id) == 0)
    poll_and_call<kHook>(id);
  return nullptr;
}

// A v8::CFunctionInfo for void(Local<Value>, int32_t). Node does not ship the header.
struct Signature {
  Signature() {
    constexpr char kValue = 10;
    constexpr char kInt32 = 3;
    call_api().construct_signature(info.data(), result.data(), 2, arguments.data(), 0);
    arguments[0] = kValue;
    arguments.at(call_api().argument_of(info.data(), 1) - arguments.data()) = kInt32;
    call_api().construct_signature(info.data(), result.data(), 2, arguments.data(), 0);
  }

  std::array<uint64_t, 8> info{};
  std::array<char, 8> result{};
  std::array<char, 16> arguments{};
};

template <Hook kHook>
Handle make_fast() {
  const CallApi& api = call_api();
  static const Signature signature;
  static const auto fast = [&] {
    std::array<uint64_t, 4> function{};
    api.construct_fast(function.data(), reinterpret_cast<const void*>(call_fast<kHook>),
                       signature.info.data());
    return function;
  }();
  Isolate* isolate = engine().current_isolate();
  const auto slow = engine().major >= 14 ? call_slowly<kHook, true> : call_slowly<kHook, false>;
  return api.function_of(api.new_template(isolate, slow, nullptr, nullptr, 1, 0, 0, fast.data(), 0, 0, 0),
                         engine().current_context(isolate));
}

thread_local uint32_t probed = 0;

void probe(uint32_t id) { probed = id; }

bool reads_arguments(NapiEnv* env, Handle self) {
  constexpr uint32_t kSample = 0x2badcafe;
  Handle argument = nullptr;
  Handle result = nullptr;
  call_api().create_uint32(env, kSample, &argument);
  return call_api().call(env, self, make_fast<probe>(), 1, &argument, &result) == 0 && probed == kSample;
}

template <Hook kHook>
void add(NapiEnv* env, Handle hooks, const char* name, bool is_fast) {
  Handle function = is_fast ? make_fast<kHook>() : nullptr;
  if (function == nullptr) engine().create_function(env, "", 0, call_by_napi<kHook>, nullptr, &function);
  engine().set_property(env, hooks, name, function);
}

}  // namespace

Handle make_call_hooks(NapiEnv* env, bool is_known_version) {
  empty_function = OwnFunction(env, evaluate(env, "() => {}"));
  Handle hooks = nullptr;
  call_api().create_object(env, &hooks);
  const bool is_fast = is_known_version && call_api().has_fast_calls && reads_arguments(env, hooks);
  add<jitscope_enter>(env, hooks, "enter", is_fast);
  add<jitscope_reenter>(env, hooks, "reenter", is_fast);
  add<jitscope_leave>(env, hooks, "leave", is_fast);
  return hooks;
}

uint32_t add_call_counters(NapiEnv* env, Handle hooks) {
  uint64_t* counters = nullptr;
  const uint32_t count = jitscope_call_counters(&counters);
  Handle buffer = nullptr;
  // A V8 with a memory sandbox, as in Electron, refuses outside memory.
  if (count == 0 || call_api().create_external_buffer(env, counters, count * sizeof *counters, nullptr,
                                                      nullptr, &buffer) != 0)
    return 0;
  engine().set_property(env, hooks, "counters", buffer);
  return count;
}

void forget_call_hooks() { empty_function = {}; }

}  // namespace jitscope::v8
