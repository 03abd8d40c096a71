#include "jvm/events/compiles.h"

#include <jitscope/jitscope.hpp>

#include "common/guard.h"
#include "jvm/engine/code_cache.h"
#include "jvm/events/deopts.h"
#include "jvm/frames/frame_hook.h"
#include "jvm/vm.h"

namespace jitscope::jvm {
namespace {

constinit Tool compile_tool;

// Asking for this event also makes the compilers record positions between safepoints.
void JNICALL on_method_loaded(jvmtiEnv* /*tool*/, jmethodID /*method*/, jint size, const void* start,
                              jint /*position_count*/, const jvmtiAddrLocationMap* /*positions*/,
                              const void* /*inlining*/) {
  const auto address = reinterpret_cast<uint64_t>(start);
  const std::optional<Blob> blob = Blob::find({}, address);
  Site site;
  if (!blob || !blob->is_method() || !blob->describe_scope(0, site)) return;
  const jitscope_code code{.struct_size = sizeof code,
                           .start = address,
                           .size = static_cast<uint64_t>(size),
                           .tier = text(blob->tier()),
                           .function = site.function()};
  jitscope_code_added(&code);
}

void JNICALL on_method_unloaded(jvmtiEnv* /*tool*/, jmethodID /*method*/, const void* start) {
  jitscope_code_removed(reinterpret_cast<uint64_t>(start), 1);
}

void JNICALL on_stub(jvmtiEnv* /*tool*/, const char* name, const void* start, jint size) {
  runtimes::guard([&] {
    listen_for_deopts(name, {static_cast<const uint8_t*>(start), static_cast<size_t>(size)});
  });
  const auto address = reinterpret_cast<uint64_t>(start);
  const std::optional<Blob> blob = Blob::find({}, address);
  // Any other stub is a whole blob, which has its name in it.
  if (!blob || !blob->holds_stub_routines() || blob->name() == name) return;
  const jitscope_code code{.struct_size = sizeof code,
                           .start = address,
                           .size = static_cast<uint64_t>(size),
                           .kind = JITSCOPE_CODE_STUB,
                           .tier = text(kStubTier),
                           .function = {text(name)}};
  jitscope_code_added(&code);
}

}  // namespace

void report_compiles() {
  if (!compile_tool.open({.can_generate_compiled_method_load_events = 1},
                         {.CompiledMethodLoad = on_method_loaded,
                          .CompiledMethodUnload = on_method_unloaded,
                          .DynamicCodeGenerated = on_stub},
                         {JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
                          JVMTI_EVENT_DYNAMIC_CODE_GENERATED})) {
    jitscope_warn_unrecorded("this JVM does not report its compilations",
                             JITSCOPE_UNRECORDED_COMPILES | JITSCOPE_UNRECORDED_DEOPTS);
    return;
  }
  jitscope_existing_code_begin();
  compile_tool->GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
  jitscope_existing_code_end();
  set_stub_routines_announced(true);
}

void stop_compiles() {
  set_stub_routines_announced(false);
  compile_tool.close();
}

}  // namespace jitscope::jvm
