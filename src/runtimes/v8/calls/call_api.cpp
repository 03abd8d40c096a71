#include "v8/calls/call_api.h"

namespace jitscope::v8 {
namespace {

CallApi find_call_api() {
  CallApi a{};
  a.is_complete =
      bind(a.get_global, {"napi_get_global"}) && bind(a.create_utf8, {"napi_create_string_utf8"}) &&
      bind(a.create_external_buffer, {"napi_create_external_arraybuffer"}) &&
      bind(a.create_utf16, {"napi_create_string_utf16"}) &&
      bind(a.get_utf16, {"napi_get_value_string_utf16"}) && bind(a.create_uint32, {"napi_create_uint32"}) &&
      bind(a.get_uint32, {"napi_get_value_uint32"}) && bind(a.get_arguments, {"napi_get_cb_info"}) &&
      bind(a.call, {"napi_call_function"}) && bind(a.run_script, {"napi_run_script"}) &&
      bind(a.clear_exception, {"napi_get_and_clear_last_exception"}) &&
      bind(a.create_reference, {"napi_create_reference"}) &&
      bind(a.get_referent, {"napi_get_reference_value"}) && bind(a.global_of, {"_ZN2v87Context6GlobalEv"}) &&
      bind(a.begin_try, {"_ZN2v88TryCatchC1EPNS_7IsolateE"}) && bind(a.end_try, {"_ZN2v88TryCatchD1Ev"}) &&
      bind(a.enter, {"_ZN2v87Context5EnterEv"}) && bind(a.exit, {"_ZN2v87Context4ExitEv"}) &&
      bind(a.extras_of, {"_ZN2v87Context22GetExtrasBindingObjectEv"}) &&
      bind(a.get, {"_ZN2v86Object3GetENS_5LocalINS_7ContextEEENS1_INS_5ValueEEE"}) &&
      bind(a.set, {"_ZN2v86Object3SetENS_5LocalINS_7ContextEEENS1_INS_5ValueEEES5_"}) &&
      bind(a.script_id_of_function, {"_ZNK2v88Function8ScriptIdEv"}) &&
      bind(a.script_id_of_module, {"_ZNK2v86Module8ScriptIdEv"}) &&
      bind(a.is_function, {"_ZNK2v85Value10IsFunctionEv"}) &&
      bind(a.compile_in,
           {"_ZN2v86Script7CompileENS_5LocalINS_7ContextEEENS1_INS_6StringEEEPNS_12ScriptOriginE"}) &&
      bind(a.run_in, {"_ZN2v86Script3RunENS_5LocalINS_7ContextEEE"}) &&
      bind(a.call_in, {"_ZN2v88Function4CallENS_5LocalINS_7ContextEEENS1_INS_5ValueEEEiPS5_"}) &&
      bind(a.compile_module, {"_ZN2v814ScriptCompiler13CompileModuleEPNS_7IsolateEPNS0_6SourceENS0_"
                              "14CompileOptionsENS0_13NoCacheReasonE"});
  bind(a.compile_script, {"_ZN2v814ScriptCompiler20CompileUnboundScriptEPNS_7IsolateEPNS0_6SourceENS0_"
                          "14CompileOptionsENS0_13NoCacheReasonE"});
  bind(a.compile_script_inside,
       {"_ZN2v814ScriptCompiler22CompileUnboundInternalEPNS_7IsolateEPNS0_6SourceENS0_"
        "14CompileOptionsENS0_13NoCacheReasonE"});
  a.has_fast_calls =
      bind(a.new_template, {"_ZN2v816FunctionTemplate3NewEPNS_7IsolateEPFvRKNS_20FunctionCallbackInfoINS_"
                            "5ValueEEEENS_5LocalIS4_EENSA_INS_9SignatureEEEiNS_19ConstructorBehaviorENS_"
                            "14SideEffectTypeEPKNS_9CFunctionEttt"}) &&
      bind(a.function_of, {"_ZN2v816FunctionTemplate11GetFunctionENS_5LocalINS_7ContextEEE"}) &&
      bind(a.construct_signature, {"_ZN2v813CFunctionInfoC1ERKNS_9CTypeInfoEjPS2_NS0_19Int64RepresentationE",
                                   "_ZN2v813CFunctionInfoC1ERKNS_9CTypeInfoEjPS2_"}) &&
      bind(a.argument_of, {"_ZNK2v813CFunctionInfo12ArgumentInfoEj"}) &&
      bind(a.construct_fast, {"_ZN2v89CFunctionC1EPKvPKNS_13CFunctionInfoE"});
  return a;
}

}  // namespace

const CallApi& call_api() {
  static const CallApi found = find_call_api();
  return found;
}

Handle make_string(NapiEnv* env, std::string_view text) {
  Handle string = nullptr;
  call_api().create_utf8(env, text.data(), text.size(), &string);
  return string;
}

Handle make_string(NapiEnv* env, std::u16string_view text) {
  Handle string = nullptr;
  call_api().create_utf16(env, text.data(), text.size(), &string);
  return string;
}

std::u16string text_of(NapiEnv* env, Handle value) {
  size_t size = 0;
  if (value == nullptr || call_api().get_utf16(env, value, nullptr, 0, &size) != 0) return {};
  std::u16string text(size, 0);
  call_api().get_utf16(env, value, text.data(), size + 1, &size);
  return text;
}

Handle run_script(NapiEnv* env, Handle context, std::string_view script) {
  const Handle compiled = call_api().compile_in(context, make_string(env, script), nullptr);
  return compiled != nullptr ? call_api().run_in(compiled, context) : nullptr;
}

Handle evaluate(NapiEnv* env, const std::string& script) {
  Handle result = nullptr;
  if (call_api().run_script(env, make_string(env, script), &result) == 0) return result;
  call_api().clear_exception(env, &result);
  return nullptr;
}

Handle call_quietly(NapiEnv* env, Handle function, std::initializer_list<Handle> arguments) {
  Handle result = nullptr;
  if (call_api().call(env, function, function, arguments.size(), arguments.begin(), &result) == 0)
    return result;
  call_api().clear_exception(env, &result);
  return nullptr;
}

OwnFunction::OwnFunction(NapiEnv* env, Handle function) : env_(env) {
  const CallApi& api = call_api();
  if (function != nullptr && api.is_complete) api.create_reference(env, function, 1, &reference_);
}

Handle OwnFunction::operator()(std::initializer_list<Handle> arguments) const {
  Handle function = nullptr;
  const CallApi& api = call_api();
  if (reference_ == nullptr || !api.is_complete || api.get_referent(env_, reference_, &function) != 0)
    return nullptr;
  return call_quietly(env_, function, arguments);
}

}  // namespace jitscope::v8
