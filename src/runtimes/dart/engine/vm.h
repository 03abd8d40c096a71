#pragma once

// The part of Dart's embedding API that we use, as in dart_api.h and dart_tools_api.h.

#include <cstdint>

namespace jitscope::dart {

struct Isolate;
struct IsolateGroup;
struct HandleTarget;
using Handle = HandleTarget*;

struct CodeObserver {
  void* data;
  void (*on_new_code)(CodeObserver* observer, const char* name, uintptr_t start, uintptr_t size);
};

struct InitializeParams {
  // Whether the VM lays out this struct as we do.
  bool has_known_version() const { return version == 9 || version == 10; }

  int32_t version;
  const uint8_t* vm_snapshot_data;
  const uint8_t* vm_snapshot_instructions;
  Isolate* (*create_group)(const char* uri, const char* name, const char* package_root,
                           const char* package_config, void* flags, void* data, char** error);
  bool (*initialize_isolate)(void** data, char** error);
  void (*shutdown_isolate)(void* group_data, void* data);
  void* cleanup_isolate;
  void* cleanup_group;
  void* thread_start;
  void* thread_exit;
  void* file_open;
  void* file_read;
  void* file_write;
  void* file_close;
  void* entropy_source;
  void* get_service_assets;
  bool start_kernel_isolate;
  CodeObserver* code_observer;
};

struct TimelineEvent {
  static constexpr int32_t kVersion = 2;
  enum class Type : int32_t { begin = 0, end = 1, instant = 2, duration = 3 };
  struct Argument {
    const char* name;
    const char* value;
  };

  int32_t version;
  Type type;
  int64_t start;
  int64_t end;
  int64_t isolate;
  int64_t isolate_group;
  void* isolate_data;
  void* isolate_group_data;
  const char* label;
  const char* stream;
  intptr_t argument_count;
  const Argument* arguments;
};

struct Vm {
  char* (*set_flags)(int count, const char** flags);
  char* (*initialize)(InitializeParams* params);
  bool (*is_precompiled)();
  void (*set_timeline_callback)(void (*callback)(TimelineEvent* event));
  // These two only read the thread's own storage, so they are safe in a signal handler.
  Isolate* (*current_isolate)();
  IsolateGroup* (*current_group)();
  void (*enter_scope)();
  void (*exit_scope)();
  Handle (*debug_name)();
  Handle (*string_to_text)(Handle string, const char** text);

  bool is_complete;  // All of the above exist.
};

// Call it once before any signal handler does.
const Vm& vm();

}  // namespace jitscope::dart
