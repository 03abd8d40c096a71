#include "jvm/events/compiles.h"

#include <algorithm>
#include <atomic>
#include <jitscope/jitscope.hpp>
#include <utility>

#include "common/guard.h"
#include "common/patch.h"
#include "common/symbol_table.h"
#include "jvm/engine/code_cache.h"
#include "jvm/events/deopts.h"
#include "jvm/frames/frame_hook.h"
#include "jvm/vm.h"

namespace jitscope::jvm {
namespace {

using runtimes::Patch;

constinit Tool method_tool;
constinit Tool stub_tool;
constinit std::atomic<bool> is_patched = false;
constinit std::atomic<bool> has_heard_compiler = false;
bool* changed_option = nullptr;

void announce_method(const Blob& blob) {
  Site site;
  if (!blob.is_method() || !blob.describe_scope(0, site)) return;
  const jitscope_code code{.struct_size = sizeof code,
                           .start = blob.code(),
                           .size = blob.code_end() - blob.code(),
                           .tier = text(blob.tier()),
                           .function = site.function()};
  jitscope_code_added(&code);
}

// nmethod::post_compiled_method(task), which Java 17 lacks. It calls the next function, or has it inlined.
void on_method_compiled(const Patch::Arguments& arguments) {
  static thread_local uint32_t last_compile = 0;
  const std::optional<Blob> blob = Blob::find({}, arguments.registers[0]);
  if (!blob || std::exchange(last_compile, blob->compile_id()) == blob->compile_id()) return;
  if (!blob->is_jni_wrapper()) has_heard_compiler = true;
  if (jitscope_is_recording() != 0) announce_method(*blob);
}

// nmethod::post_compiled_method_load_event(state). With a state, it lists old code for another agent.
void on_method_posted(const Patch::Arguments& arguments) {
  if (arguments.registers[1] == 0) on_method_compiled(arguments);
}

// JVMTI's event wakes a thread, which decodes all the debug information of the method. Listening to the
// functions that queue the event costs a fraction of that. It needs a JVM that has its symbols.
bool listen_to_compilers() {
  constexpr std::array kListeners{on_method_compiled, on_method_posted};
  const auto symbols = runtimes::read_symbol_table(vm->entry_point(), [](std::string_view name) {
    std::optional<size_t> listener;
    if (name == "_ZN7nmethod20post_compiled_methodEP11CompileTask") listener = 0;
    if (name == "_ZN7nmethod31post_compiled_method_load_eventEP16JvmtiThreadState") listener = 1;
    return listener;
  });
  return !symbols.empty() && Patch::while_running([&] {
    return std::ranges::all_of(symbols, [&](const runtimes::TableSymbol& symbol) {
      return Patch::listen(reinterpret_cast<void*>(symbol.address), kListeners[symbol.kind]);
    });
  });
}

// The event stays on until a listener has heard a compiler, since a build may have inlined both functions.
void JNICALL on_method_loaded(jvmtiEnv* /*tool*/, jmethodID /*method*/, jint /*size*/, const void* start,
                              jint /*position_count*/, const jvmtiAddrLocationMap* /*positions*/,
                              const void* /*inlining*/) {
  if (has_heard_compiler) return method_tool.close();
  const std::optional<Blob> blob = Blob::find({}, reinterpret_cast<uint64_t>(start));
  if (blob && !(is_patched && blob->is_jni_wrapper())) announce_method(*blob);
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
  // Without this option, the compilers record positions only at safepoints.
  if (bool* option = vm->structs.option("DebugNonSafepoints"); option != nullptr && !*option)
    *(changed_option = option) = true;
  if (!is_patched) is_patched = listen_to_compilers();
  if (!method_tool.open({.can_generate_compiled_method_load_events = 1},
                        {.CompiledMethodLoad = on_method_loaded}, {JVMTI_EVENT_COMPILED_METHOD_LOAD}) ||
      !stub_tool.open({}, {.DynamicCodeGenerated = on_stub}, {JVMTI_EVENT_DYNAMIC_CODE_GENERATED})) {
    jitscope_warn_unrecorded("this JVM does not report its compilations",
                             JITSCOPE_UNRECORDED_COMPILES | JITSCOPE_UNRECORDED_DEOPTS);
    return;
  }
  jitscope_existing_code_begin();
  stub_tool->GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
  jitscope_existing_code_end();
  set_stub_routines_announced(true);
}

void stop_compiles() {
  set_stub_routines_announced(false);
  method_tool.close();
  stub_tool.close();
  if (changed_option != nullptr) *std::exchange(changed_option, nullptr) = false;
}

}  // namespace jitscope::jvm
