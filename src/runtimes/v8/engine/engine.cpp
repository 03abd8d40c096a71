#include "v8/engine/engine.h"

#include <cstdlib>

namespace jitscope::v8 {
namespace {

constexpr unsigned kOldestMajor = 10;  // Node 18. Before it, events and collection types differ.

const Engine* given_engine = nullptr;
const HiddenSymbols* given_symbols = nullptr;

Engine find_engine() {
  Engine e;
  const auto require = [&](auto& function, const char* name) {
    if (!bind(function, {name})) e.refusal = std::string("this runtime does not export ") + name;
  };
  require(e.create_function, "napi_create_function");
  require(e.set_property, "napi_set_named_property");
  require(e.create_array, "napi_create_array_with_length");
  require(e.get_string, "napi_get_value_string_utf8");
  require(e.open_scope, "napi_open_handle_scope");
  require(e.close_scope, "napi_close_handle_scope");
  require(e.current_isolate, "_ZN2v87Isolate10GetCurrentEv");
  require(e.current_context, "_ZN2v87Isolate17GetCurrentContextEv");
  require(e.new_object, "_ZN2v86Object3NewEPNS_7IsolateE");
  // Before Node 18.17 it has no parameter for the version.
  const std::string register_addon =
      "_Z30napi_module_register_by_symbolN2v85LocalINS_6ObjectEEENS0_INS_5ValueEEENS0_INS_"
      "7ContextEEEPFP12napi_"
      "value__P10napi_env__S8_E";
  if (!bind(e.register_addon, {register_addon.c_str()}))
    require(e.register_addon, (register_addon + 'i').c_str());
  require(e.set_code_event_handler,
          "_ZN2v87Isolate22SetJitCodeEventHandlerENS_19JitCodeEventOptionsEPFvPKNS_12JitCodeEventEE");
  require(e.add_gc_prologue,
          "_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_");
  require(e.add_gc_epilogue,
          "_ZN2v87Isolate21AddGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_");
  require(e.remove_gc_prologue,
          "_ZN2v87Isolate24RemoveGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEE");
  require(e.remove_gc_epilogue,
          "_ZN2v87Isolate24RemoveGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEE");

  bind(e.use_detailed_positions,
       {"_ZN2v811CpuProfiler38UseDetailedSourcePositionsForProfilingEPNS_7IsolateE"});
  bind(e.code_range, {"_ZN2v87Isolate12GetCodeRangeEPPvPm"});
  bind(e.script_id, {"_ZNK2v813UnboundScript8ScriptIdEv", "_ZNK2v813UnboundScript5GetIdEv"});
  bind(e.source_map_url, {"_ZN2v813UnboundScript19GetSourceMappingURLEv"});
  bind(e.construct_handler, {"_ZN2v816CodeEventHandlerC2EPNS_7IsolateE"});
  bind(e.enable_handler, {"_ZN2v816CodeEventHandler6EnableEv"});
  bind(e.disable_handler, {"_ZN2v816CodeEventHandler7DisableEv"});
  bind(e.destruct_handler, {"_ZN2v816CodeEventHandlerD2Ev"});

  e.has_sampler =
      bind(e.heap_profiler, {"_ZN2v87Isolate15GetHeapProfilerEv"}) &&
      bind(e.start_sampler, {"_ZN2v812HeapProfiler25StartSamplingHeapProfilerEmiNS0_13SamplingFlagsE"}) &&
      bind(e.stop_sampler, {"_ZN2v812HeapProfiler24StopSamplingHeapProfilerEv"}) &&
      bind(e.allocation_profile, {"_ZN2v812HeapProfiler20GetAllocationProfileEv"}) &&
      bind(e.make_weak,
           {"_ZN2v812api_internal8MakeWeakEPmPvPFvRKNS_16WeakCallbackInfoIvEEENS_16WeakCallbackTypeE"}) &&
      bind(e.constructor_name, {"_ZN2v86Object18GetConstructorNameEv"}) &&
      bind(e.request_interrupt, {"_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_"}) &&
      bind(e.set_flags, {"_ZN2v82V818SetFlagsFromStringEPKc"});

  e.has_snapshots =
      e.heap_profiler != nullptr &&
      bind(e.take_snapshot,
           {"_ZN2v812HeapProfiler16TakeHeapSnapshotEPNS_15ActivityControlEPNS0_18ObjectNameResolverEbb",
            "_ZN2v812HeapProfiler16TakeHeapSnapshotEPNS_15ActivityControlEPNS0_19ContextNameResolverEbb"}) &&
      bind(e.serialize_snapshot,
           {"_ZNK2v812HeapSnapshot9SerializeEPNS_12OutputStreamENS0_19SerializationFormatE"}) &&
      bind(e.delete_snapshot, {"_ZN2v812HeapSnapshot6DeleteEv"}) &&
      bind(e.heap_statistics, {"_ZN2v87Isolate17GetHeapStatisticsEPNS_14HeapStatisticsE"}) &&
      bind(e.at_exit, {"_ZN4node6AtExitEPNS_11EnvironmentEPFvPvES2_"}) &&
      bind(e.interrupt_node, {"_ZN4node16RequestInterruptEPNS_11EnvironmentEPFvPvES2_"});

  const char* (*version)() = nullptr;
  require(version, "_ZN2v82V810GetVersionEv");
  if (version == nullptr) return e;
  char* rest = nullptr;
  e.major = std::strtoul(version(), &rest, 10);
  e.minor = *rest == '.' ? std::strtoul(rest + 1, nullptr, 10) : 0;
  if (e.major < kOldestMajor) e.refusal = std::string("V8 ") + version() + " is older than that of Node 18";
  return e;
}

}  // namespace

std::string Engine::to_string(NapiEnv* env, Handle value) const {
  size_t size = 0;
  if (value == nullptr || get_string(env, value, nullptr, 0, &size) != 0) return {};
  std::string result(size, '\0');
  get_string(env, value, result.data(), size + 1, &size);
  return result;
}

const Engine& engine() {
  // Workers can outlive static destructors.
  static const Engine& found = given_engine != nullptr ? *given_engine : *new Engine(find_engine());
  return found;
}

void supply_engine(const Engine& engine, const HiddenSymbols& symbols) {
  given_engine = &engine;
  given_symbols = &symbols;
}

const HiddenSymbols* supplied_symbols() { return given_symbols; }

std::optional<int> debug_constant(const std::string& name) {
  if (engine().constant != nullptr) return engine().constant(name);
  const auto* value = static_cast<const int*>(dlsym(RTLD_DEFAULT, ("v8dbg_" + name).c_str()));
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

}  // namespace jitscope::v8
