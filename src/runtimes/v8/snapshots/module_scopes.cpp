#include "v8/snapshots/module_scopes.h"

#include <utility>

#include "common/guard.h"
#include "v8/code/code_name.h"
#include "v8/engine/global_handle.h"
#include "v8/engine/heap.h"
#include "v8/engine/machine_code.h"

namespace jitscope::v8 {
namespace {

constexpr size_t kMaxFiles = 1 << 16;
constexpr const char* kLabel = "(module scope at exit)";  // docs/format.md has it.

struct Internals {
  void (*make_weak)(Tagged** handle) = nullptr;
  void (*annotate)(Tagged* handle, const char* label) = nullptr;
  int (*start_position)(const Tagged* scope_info) = nullptr;  // Not exported from V8 13 on.
  int (*event_loop_of)(NapiEnv*, void** loop) = nullptr;
  int (*is_alive)(void* loop) = nullptr;

  int32_t isolate_context = 0;  // Offsets.
  int context_scope_info = 0;
  int context_previous = 0;
  int first_context_type = 0;
  int last_context_type = 0;
};

Internals internals;

// Isolate::InContext only tests whether the current context is null.
int32_t find_context_offset() {
  const void* in_context = dlsym(RTLD_DEFAULT, "_ZN2v87Isolate9InContextEv");
  return in_context != nullptr ? offset_of_tested_field(in_context) : 0;
}

bool find_internals() {
  internals.isolate_context = find_context_offset();
  const auto scope_info = debug_constant("context_idx_scope_info");
  const auto previous = debug_constant("context_idx_prev");
  const auto first_type = debug_constant("FirstContextType");
  const auto last_type = debug_constant("LastContextType");
  if (!scope_info || !previous || !first_type || !last_type) return false;
  internals.context_scope_info = offset::kArrayData + *scope_info * static_cast<int>(sizeof(Tagged));
  internals.context_previous = offset::kArrayData + *previous * static_cast<int>(sizeof(Tagged));
  internals.first_context_type = *first_type;
  internals.last_context_type = *last_type;
  return internals.isolate_context > 0 && has_global_handles() &&
         bind(internals.event_loop_of, {"napi_get_uv_event_loop"}) &&
         bind(internals.is_alive, {"uv_loop_alive"}) &&
         bind(internals.make_weak, {"_ZN2v812api_internal8MakeWeakEPPm"}) &&
         bind(internals.annotate, {"_ZN2v812api_internal22AnnotateStrongRetainerEPmPKc"}) &&
         (bind(internals.start_position, {"_ZNK2v88internal9ScopeInfo13StartPositionEv"}) ||
          engine().major >= 13);
}

Tagged current_scope(const Isolate* isolate) {
  return *reinterpret_cast<const Tagged*>(reinterpret_cast<const char*>(isolate) + internals.isolate_context);
}

bool is_context(Tagged value) {
  const int type = Object(value).type();
  return type >= internals.first_context_type && type <= internals.last_context_type;
}

// A module that has no scope of its own leaves that of a call of one of its functions as the outermost.
bool spans_its_file(Tagged context) {
  constexpr int kStartPosition = 32;
  const Tagged scope_info = Object(context).word(internals.context_scope_info);
  return (internals.start_position != nullptr ? internals.start_position(&scope_info)
                                              : Object(scope_info).integer(kStartPosition)) == 0;
}

thread_local ModuleScopes* current_scopes = nullptr;

}  // namespace

std::unique_ptr<ModuleScopes> ModuleScopes::follow(NapiEnv* env) {
  constexpr int kCollections = 7;  // The v8::GCTypes that free objects.
  static const bool is_usable = find_internals();
  void* loop = nullptr;
  Isolate* isolate = engine().current_isolate();
  const Handle context = engine().current_context(isolate);
  if (!is_usable || context == nullptr || current_scope(isolate) != *context ||
      internals.event_loop_of(env, &loop) != 0)
    return nullptr;
  engine().add_gc_prologue(isolate, before_collection, kCollections);
  engine().add_gc_epilogue(isolate, after_collection, kCollections);
  jitscope_subscribe(on_code_event, nullptr, 0);  // The first isolate does that for all.
  return std::make_unique<ModuleScopes>(*context, loop);
}

ModuleScopes::ModuleScopes(Tagged native_context, void* event_loop) : event_loop_(event_loop) {
  point_at(native_context_, native_context);
  current_scopes = this;
}

ModuleScopes::~ModuleScopes() {
  current_scopes = nullptr;
  for (const auto& [file, handle] : scopes_) {
    if (handle != nullptr) dispose_global_handle(handle);
  }
  drop_strong_handles();
  if (native_context_ != nullptr) dispose_global_handle(native_context_);
}

void ModuleScopes::hold() {
  is_holding_ = true;
  add_strong_handles();
}

bool ModuleScopes::has_lost_main_scope() const {
  const auto main = scopes_.find(main_file_);
  return main != scopes_.end() && main->second == nullptr;
}

// V8 often has a collection queued when the program ends, and Node runs that before it exits. No function is
// running then, and the event loop has nothing left to wait for.
void ModuleScopes::before_collection(Isolate* isolate, int /*type*/, int /*flags*/) {
  if (current_scopes != nullptr && !current_scopes->is_holding_ &&
      current_scopes->native_context_ != nullptr &&
      current_scope(isolate) == *current_scopes->native_context_ &&
      internals.is_alive(current_scopes->event_loop_) == 0)
    runtimes::guard([] { current_scopes->add_strong_handles(); });
}

void ModuleScopes::after_collection(Isolate* /*isolate*/, int /*type*/, int /*flags*/) {
  if (current_scopes != nullptr && !current_scopes->is_holding_) current_scopes->drop_strong_handles();
}

void ModuleScopes::drop_strong_handles() {
  for (Tagged* handle : std::exchange(held_, {})) dispose_global_handle(handle);
}

void ModuleScopes::add_strong_handles() {
  for (const auto& [file, handle] : scopes_) {
    if (handle != nullptr)
      internals.annotate(held_.emplace_back(new_global_handle(isolate_, *handle)), kLabel);
  }
}

// V8 compiles a function at its first call, when the scope that it closes over is the current one.
void ModuleScopes::on_code_event(void* /*context*/, const jitscope_code_event* event) {
  if (current_scopes == nullptr || event->code == nullptr || event->existing != 0) return;
  const jitscope_code& code = *event->code;
  const std::string_view file(code.function.file.data, code.function.file.size);
  if (std::string_view(code.tier.data, code.tier.size) == tier::kInterpreter && file.starts_with('/'))
    runtimes::guard([&] { current_scopes->note_current_scope(file); });
}

void ModuleScopes::note_current_scope(std::string_view file) {
  if (main_file_.empty()) main_file_ = file;
  if (native_context_ == nullptr || scopes_.size() >= kMaxFiles) return;
  for (Tagged scope = current_scope(isolate_); is_context(scope);) {
    const Tagged outer = Object(scope).word(internals.context_previous);
    if (outer == *native_context_ && spans_its_file(scope))
      return point_at(scopes_[std::string(file)], scope);
    scope = outer;
  }
}

void ModuleScopes::point_at(Tagged*& weak_handle, Tagged object) {
  if (weak_handle != nullptr && *weak_handle == object) return;
  if (weak_handle != nullptr) dispose_global_handle(weak_handle);
  weak_handle = new_global_handle(isolate_, object);
  internals.make_weak(&weak_handle);
}

}  // namespace jitscope::v8
