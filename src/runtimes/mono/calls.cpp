#include "mono/calls.h"

#include <dlfcn.h>
#include <mono/metadata/class.h>
#include <mono/metadata/image.h>
#include <mono/metadata/loader.h>
#include <mono/metadata/profiler.h>

#include <jitscope/jitscope.hpp>

#include "cil/names.h"
#include "common/call_counters.h"
#include "common/guard.h"
#include "mono/environment.h"
#include "mono/method_table.h"
#include "mono/methods.h"
#include "mono/stack_overflow.h"

namespace jitscope::mono {
namespace {

// Added to the id of a state machine's MoveNext. The call is counted by the method that makes the machine.
constexpr uint32_t kResumes = 1U << 31;

MethodTable* ids;  // Never freed.
bool is_counts_only = false;

// A method that only makes a state machine has no lines. It takes those of the machine, so the two share a
// row.
MonoMethod* body_of(MonoMethod* method) {
  MonoClass* own = mono_method_get_class(method);
  MonoClass* definition = mono_class_get(mono_class_get_image(own), mono_class_get_type_token(own));
  void* position = nullptr;
  while (MonoClass* nested =
             definition != nullptr ? mono_class_get_nested_types(definition, &position) : nullptr) {
    if (cil::origin_of_state_machine(mono_class_get_name(nested)) != mono_method_get_name(method)) continue;
    if (MonoMethod* body = mono_class_get_method_from_name(nested, "MoveNext", 0)) return body;
  }
  return method;
}

// 0 if the method is not traced.
uint32_t id_for(MonoMethod* method) {
  const MethodName name = name_of(method);
  if (name.is_stub) return 0;
  MonoClass* type = mono_method_get_class(method);
  const bool is_dynamic = mono_method_get_token(method) == 0;
  const std::string_view type_name = mono_class_get_name(type);
  const std::string_view own_name = mono_method_get_name(method);
  if (cil::is_machinery(type_name, own_name)) return 0;
  const bool resumes = own_name == "MoveNext" && !cil::origin_of_state_machine(type_name).empty();

  const bool is_runtimes = !is_dynamic && mono_class_get_image(type) == mono_get_corlib();
  MethodLines place = place_of(method, nullptr);
  if (place.first == 0 && !is_dynamic && has_symbols(mono_class_get_image(type)))
    place = place_of(body_of(method), nullptr);
  jitscope_function function{text(name.text), text(place.file), place.first};
  if ((is_runtimes ? jitscope_wants_runtime_calls : jitscope_wants_calls)(&function) == 0) return 0;
  if (place.row != 0 && body_of(method) == method) function.column = place.row;
  uint32_t id = 0;
  if (jitscope_function_id(&function, &id) != JITSCOPE_OK) return 0;
  return resumes ? id | kResumes : id;
}

// Mono asks whenever it compiles a method, considers inlining it, or unwinds it. A freed method's address may
// have gone to another by then. It never inlines one that has hooks.
MonoProfilerCallInstrumentationFlags choose(MonoProfiler* /*profiler*/, MonoMethod* method) {
  runtimes::guard([&] { ids->set(method, id_for(method)); });
  const uint32_t id = ids->get(method);
  if (id == 0) return MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
  if (is_counts_only)
    return (id & kResumes) == 0 ? MONO_PROFILER_CALL_INSTRUMENTATION_ENTER
                                : MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
  return static_cast<MonoProfilerCallInstrumentationFlags>(
      MONO_PROFILER_CALL_INSTRUMENTATION_ENTER | MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE |
      MONO_PROFILER_CALL_INSTRUMENTATION_TAIL_CALL | MONO_PROFILER_CALL_INSTRUMENTATION_EXCEPTION_LEAVE);
}

// These also get the methods that another profiler has asked for.
void on_enter(MonoProfiler* /*profiler*/, MonoMethod* method, MonoProfilerCallContext* /*context*/) {
  const uint32_t id = ids->get(method);
  if (id == 0) return;
  (id & kResumes) == 0 ? jitscope_enter(id) : jitscope_reenter(id - kResumes);
  jitscope_probe_stack();
}

void on_counted_enter(MonoProfiler* /*profiler*/, MonoMethod* method, MonoProfilerCallContext* /*context*/) {
  const uint32_t id = ids->get(method);
  if (id == 0 || (id & kResumes) != 0) return;
  runtimes::count_call(id);
  jitscope_probe_stack();
}

template <class Detail>
void on_leave(MonoProfiler* /*profiler*/, MonoMethod* method, Detail* /*detail*/) {
  if (const uint32_t id = ids->get(method)) jitscope_leave(id & ~kResumes);
}

void note_if_precompiled(MonoProfiler* /*profiler*/, MonoMethod* method, MonoJitInfo* info) {
  static std::atomic<MonoImage*> last_noted;
  MonoImage* image = mono_class_get_image(mono_method_get_class(method));
  Dl_info file;
  if (info == nullptr || image == last_noted || dladdr(mono_jit_info_get_code_start(info), &file) == 0)
    return;
  runtimes::guard([&] {
    if (id_for(method) == 0) return;
    last_noted = image;
    const jitscope_function assembly{.file = text(mono_image_get_filename(image))};
    jitscope_not_traced(&assembly, "it is precompiled, and Mono was told to use that code; add -O=-aot");
  });
}

}  // namespace

void trace_calls() {
  if (jitscope_wants_calls(nullptr) == 0) return;
  for (const std::string& option : own_options()) {
    if (!option.starts_with("--interp")) continue;
    jitscope_warn("calls are not traced: Mono's interpreter does not report those that it inlines");
    return;
  }
  ids = new MethodTable;
  is_counts_only = jitscope_wants_counts_only() != 0;
  if (is_counts_only) runtimes::prepare_call_counters();
  turn_off_aot();
  MonoProfilerHandle profiler = mono_profiler_create(nullptr);
  mono_profiler_set_call_instrumentation_filter_callback(profiler, choose);
  mono_profiler_set_method_enter_callback(profiler, is_counts_only ? on_counted_enter : on_enter);
  mono_profiler_set_method_leave_callback(profiler, on_leave<MonoProfilerCallContext>);
  mono_profiler_set_method_tail_call_callback(profiler, on_leave<MonoMethod>);
  mono_profiler_set_method_exception_leave_callback(profiler, on_leave<MonoObject>);
  forward_stack_overflows();
  mono_profiler_set_jit_done_callback(profiler, note_if_precompiled);
}

}  // namespace jitscope::mono
