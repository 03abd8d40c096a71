#pragma once

// The part of Dart's embedding API that we use, as in dart_api.h and dart_tools_api.h.

#include <cstdint>
#include <string>
#include <string_view>

namespace jitscope::dart {

struct Isolate;
struct IsolateGroup;
struct HandleTarget;
using Handle = HandleTarget*;

struct CodeObserver {
  void* data;
  void (*on_new_code)(CodeObserver* observer, const char* name, uintptr_t start, uintptr_t size);
};

struct IsolateCallbacks {
  Isolate* (*create_group)(const char* uri, const char* name, const char* package_root,
                           const char* package_config, void* flags, void* data, char** error);
  bool (*initialize_isolate)(void** data, char** error);
  void (*shutdown_isolate)(void* group_data, void* data);
};

// Its version gives the layout of the rest. The getters return null for a version that we do not know.
struct InitializeParams {
  IsolateCallbacks* isolate_callbacks();
  CodeObserver** code_observer();

  alignas(void*) int32_t version;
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
  // These two only read the thread's own storage, so they are safe in a signal handler.
  Isolate* (*current_isolate)();
  IsolateGroup* (*current_group)();
  void (*enter_scope)();
  void (*exit_scope)();
  Handle (*debug_name)();
  Handle (*string_to_text)(Handle string, const char** text);

  bool is_complete;  // All of the above exist.

  void (*set_timeline_callback)(void (*callback)(TimelineEvent* event));  // Null before Dart 2.19.
};

// Whether we have run our tests on the JIT of this version. That is needed for what a self-check cannot tell:
// the arguments of the VM's private functions, and the shapes of the objects of dart:async.
bool is_tested_version(std::string_view version);

std::string unknown_version(std::string_view version);  // The reason to give for any other.

// Call it once before any signal handler does.
const Vm& vm();

}  // namespace jitscope::dart
