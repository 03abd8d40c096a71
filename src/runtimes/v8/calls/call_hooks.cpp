#include "v8/calls/call_hooks.h"

#include <jitscope/jitscope.h>

#include <array>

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

bool reads_arguments(NapiEnv* env) {
  constexpr uint32_t kSample = 0x2badcafe;
  Handle argument = nullptr;
  call_api().create_uint32(env, kSample, &argument);
  return call_quietly(env, make_fast<probe>(), {argument}) != nullptr && probed == kSample;
}

template <Hook kHook>
Handle make_hook(NapiEnv* env, bool is_fast) {
  if (is_fast) return make_fast<kHook>();
  Handle function = nullptr;
  engine().create_function(env, "", 0, call_by_napi<kHook>, nullptr, &function);
  return function;
}

}  // namespace

CallHooks::CallHooks(NapiEnv* env, bool is_known_version)
    : env_(env), is_fast_(is_known_version && call_api().has_fast_calls && reads_arguments(env)) {
  empty_function = OwnFunction(env, evaluate(env, "() => {}"));
  uint64_t* counters = nullptr;
  const uint32_t count = jitscope_call_counters(&counters);
  Handle buffer = nullptr;
  // A V8 with a memory sandbox, as in Electron, refuses outside memory.
  if (count > 0 &&
      call_api().create_external_buffer(env, counters, count * sizeof *counters, nullptr, nullptr, &buffer) ==
          0 &&
      call_api().create_reference(env, buffer, 1, &counter_buffer_) == 0)
    counters_ = count;
}

CallHooks::~CallHooks() { empty_function = {}; }

Handle CallHooks::make() const {
  Isolate* isolate = engine().current_isolate();
  const Handle hooks = engine().new_object(isolate);
  const auto add = [&](std::string_view name, Handle value) {
    return value != nullptr &&
           call_api().set(hooks, engine().current_context(isolate), make_string(env_, name), value);
  };
  Handle buffer = nullptr;
  if (counters_ > 0) call_api().get_referent(env_, counter_buffer_, &buffer);
  const bool is_whole = add("enter", make_hook<jitscope_enter>(env_, is_fast_)) &&
                        add("reenter", make_hook<jitscope_reenter>(env_, is_fast_)) &&
                        add("leave", make_hook<jitscope_leave>(env_, is_fast_)) &&
                        (counters_ == 0 || add("counters", buffer));
  return is_whole ? hooks : nullptr;
}

}  // namespace jitscope::v8
