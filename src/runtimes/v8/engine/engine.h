#pragma once

// The public API of V8 and Node that the adapter uses, declared here and bound by name, so that one binary
// serves every version. A member function is a function whose first argument is `this`.

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "common/flat_string.h"

namespace jitscope::v8 {

struct Isolate;
struct HeapProfiler;
struct AllocationProfile;
struct Environment;
struct HeapSnapshot;
struct HiddenSymbols;
struct NapiEnv;
struct NapiScope;

using Tagged = uint64_t;       // A heap pointer plus one, or a small integer.
using Handle = const Tagged*;  // v8::Local and napi_value.

// v8::JitCodeEvent.
struct CodeEvent {
  enum class Type : int { added = 0, moved = 1, removed = 2 };
  enum class CodeType : int { bytecode = 0, machine = 1, wasm = 2 };

  Type type;
  CodeType code_type;
  uint64_t start;
  uint64_t size;
  Handle function;  // Null, or a SharedFunctionInfo in the guise of an UnboundScript.
  void* user_data;
  void* wasm_source;
  union {
    const char* name;
    uint64_t new_start;
  };
  size_t name_size;
  size_t unused;
  Isolate* isolate;
};

// v8::CodeEventHandler.
struct CodeEventHandler {
  const void* vtable = nullptr;
  const void** listener = nullptr;  // Its first word is its vtable.
};

// v8::WeakCallbackInfo.
struct WeakInfo {
  Isolate* isolate;
  void* parameter;
};

struct Engine {
  using GcCallback = void (*)(Isolate*, int type, int flags);

  unsigned major = 0;
  unsigned minor = 0;

  Isolate* (*current_isolate)() = nullptr;
  Handle (*current_context)(Isolate*) = nullptr;
  Handle (*new_object)(Isolate*) = nullptr;
  void (*set_code_event_handler)(Isolate*, int options, void (*)(const CodeEvent*)) = nullptr;
  void (*add_gc_prologue)(Isolate*, GcCallback, int types) = nullptr;
  void (*add_gc_epilogue)(Isolate*, GcCallback, int types) = nullptr;
  void (*remove_gc_prologue)(Isolate*, GcCallback) = nullptr;
  void (*remove_gc_epilogue)(Isolate*, GcCallback) = nullptr;
  void (*use_detailed_positions)(Isolate*) = nullptr;
  void (*code_range)(Isolate*, uint64_t* start, size_t* size) = nullptr;
  int (*script_id)(Handle) = nullptr;
  Handle (*source_map_url)(Handle) = nullptr;

  void (*construct_handler)(CodeEventHandler*, Isolate*) = nullptr;
  void (*enable_handler)(CodeEventHandler*) = nullptr;
  void (*disable_handler)(CodeEventHandler*) = nullptr;
  void (*destruct_handler)(CodeEventHandler*) = nullptr;

  using WeakCallback = void (*)(const WeakInfo&);
  HeapProfiler* (*heap_profiler)(Isolate*) = nullptr;
  // Before V8 15.8 it has no parameter for the callback, which may be null.
  bool (*start_sampler)(HeapProfiler*, uint64_t interval, int depth, int flags, void* callback) = nullptr;
  void (*stop_sampler)(HeapProfiler*) = nullptr;
  AllocationProfile* (*allocation_profile)(HeapProfiler*) = nullptr;
  void (*make_weak)(Tagged* location, void* parameter, WeakCallback, int type) = nullptr;
  Handle (*constructor_name)(Handle object) = nullptr;
  void (*request_interrupt)(Isolate*, void (*)(Isolate*, void*), void* data) = nullptr;
  void (*set_flags)(const char* flags) = nullptr;
  bool has_sampler = false;  // All of these exist.

  HeapSnapshot* (*take_snapshot)(HeapProfiler*, void* control, void* resolver, bool hide_internals,
                                 bool numbers) = nullptr;
  void (*serialize_snapshot)(HeapSnapshot*, void* stream, int format) = nullptr;
  void (*delete_snapshot)(HeapSnapshot*) = nullptr;
  void (*heap_statistics)(Isolate*, size_t* numbers) = nullptr;
  void (*at_exit)(Environment*, void (*)(void*), void* data) = nullptr;
  void (*interrupt_node)(Environment*, void (*)(void*),
                         void* data) = nullptr;  // It also wakes the event loop.
  bool has_snapshots = false;                    // Likewise.

  void (*register_addon)(Handle exports, Handle module, Handle context,
                         Handle (*initialise)(NapiEnv*, Handle), int api_version) = nullptr;
  int (*create_function)(NapiEnv*, const char* name, size_t size, Handle (*)(NapiEnv*, void*), void* data,
                         Handle* function) = nullptr;
  int (*set_property)(NapiEnv*, Handle object, const char* name, Handle value) = nullptr;
  int (*create_array)(NapiEnv*, size_t length, Handle* array) = nullptr;
  int (*get_string)(NapiEnv*, Handle value, char* buffer, size_t capacity, size_t* size) = nullptr;
  int (*open_scope)(NapiEnv*, NapiScope**) = nullptr;
  int (*close_scope)(NapiEnv*, NapiScope*) = nullptr;

  // Only a binary that exports nothing has these. They stand in for what is otherwise found by name.
  std::optional<int> (*constant)(std::string_view name) = nullptr;  // For debug_constant().
  void (*turn_off_flag)(std::string_view name) = nullptr;           // Without changing the hash of the flags.
  void (*add_listener)(Isolate*, const void* listener) = nullptr;   // A LogEventListener, for good.
  void* (*buffer_allocator)(Isolate*) = nullptr;

  // For a runtime that takes the source map off a script before V8 sees it. Returns the map's URL, "" if the
  // script needs none, or nothing if the script was transpiled and its map is lost.
  std::optional<std::string> (*removed_source_map)(const std::string& file,
                                                   runtimes::FlatString source) = nullptr;

  std::string refusal;  // Why this engine cannot be recorded, or empty.

  // Empty unless `value` is a string.
  std::string to_string(NapiEnv* env, Handle value) const;
};

const Engine& engine();

// For a binary that exports nothing, such as Deno's. Call it before engine(), with what has been found by
// other means. Neither is copied, and nothing is then looked up by name.
void supply_engine(const Engine& engine, const HiddenSymbols& symbols);
const HiddenSymbols* supplied_symbols();

// Binds `function` to the first of these symbols that the process exports.
template <class Function>
bool bind(Function& function, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    function = reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, name));
    if (function != nullptr) return true;
  }
  return false;
}

// One of the v8dbg_ constants that V8 exports for post-mortem debuggers.
std::optional<int> debug_constant(const std::string& name);

}  // namespace jitscope::v8
