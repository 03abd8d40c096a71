#pragma once

// The functions of V8 and Node-API that only call tracing needs. They are bound by name, as in engine.h.

#include <array>
#include <string_view>

#include "v8/engine/engine.h"
#include "v8/engine/function_compiler.h"

namespace jitscope::v8 {

struct NapiReference;

struct CallApi {
  int (*get_global)(NapiEnv*, Handle* global);
  int (*create_utf8)(NapiEnv*, const char* text, size_t size, Handle* string);
  int (*create_utf16)(NapiEnv*, const char16_t* text, size_t size, Handle* string);
  int (*get_utf16)(NapiEnv*, Handle value, char16_t* buffer, size_t capacity, size_t* size);
  int (*create_external_buffer)(NapiEnv*, void* bytes, size_t size, void* finalizer, void* hint,
                                Handle* buffer);
  int (*create_uint32)(NapiEnv*, uint32_t value, Handle* result);
  int (*get_uint32)(NapiEnv*, Handle value, uint32_t* result);
  int (*get_arguments)(NapiEnv*, void* call, size_t* count, Handle* arguments, Handle* self, void** data);
  int (*call)(NapiEnv*, Handle self, Handle function, size_t count, const Handle* arguments, Handle* result);
  int (*run_script)(NapiEnv*, Handle source, Handle* result);
  int (*clear_exception)(NapiEnv*, Handle* exception);
  int (*create_reference)(NapiEnv*, Handle value, uint32_t count, NapiReference** reference);
  int (*get_referent)(NapiEnv*, NapiReference* reference, Handle* value);

  void (*enter)(Handle context);
  void (*exit)(Handle context);
  Handle (*global_of)(Handle context);
  Handle (*extras_of)(Handle context);  // An object of the embedder's, which scripts cannot reach.
  Handle (*get)(Handle object, Handle context, Handle key);
  bool (*set)(Handle object, Handle context, Handle key, Handle value);  // Returns false if it throws.
  int (*script_id_of_function)(Handle function);
  int (*script_id_of_module)(Handle module);
  bool (*is_function)(Handle value);
  Handle (*compile_in)(Handle context, Handle text, const void* origin);
  Handle (*run_in)(Handle script, Handle context);
  Handle (*call_in)(Handle function, Handle context, Handle self, int count, const Handle* arguments);
  void (*begin_try)(void* scope, Isolate*);
  void (*end_try)(void* scope);
  Handle (*compile_module)(Isolate*, Source*, int options, int reason);
  bool is_complete;  // All of the above exist.

  Handle (*compile_script)(Isolate*, Source*, int options, int reason);
  decltype(compile_script) compile_script_inside;

  Handle (*new_template)(Isolate*, void (*slow)(const uint64_t* info), Handle data, Handle signature,
                         int length, int constructor_behavior, int side_effects, const void* fast, uint16_t,
                         uint16_t, uint16_t);
  Handle (*function_of)(Handle function_template, Handle context);
  void (*construct_signature)(void* signature, const void* result, unsigned count, const void* arguments,
                              int int64s);
  const char* (*argument_of)(const void* signature, unsigned index);
  void (*construct_fast)(void* fast, const void* address, const void* signature);
  bool has_fast_calls;  // These five exist.
};

const CallApi& call_api();

// While it exists, V8 reports no exception to the program.
class TryCatch {
 public:
  TryCatch() { call_api().begin_try(state_.data(), engine().current_isolate()); }
  TryCatch(const TryCatch&) = delete;
  TryCatch& operator=(const TryCatch&) = delete;
  ~TryCatch() { call_api().end_try(state_.data()); }

 private:
  std::array<uint64_t, 32> state_{};
};

// Strings belong to no context. These return null if the text is too long.
Handle make_string(NapiEnv* env, std::string_view text);
Handle make_string(NapiEnv* env, std::u16string_view text);

// Empty unless `value` is a string.
std::u16string text_of(NapiEnv* env, Handle value);

// Runs a script of ours. Null if it throws, and the exception is then pending.
Handle run_script(NapiEnv* env, Handle context, std::string_view script);

// Runs a script of ours in the main context. Null if it throws, and the program sees no exception but a
// termination.
Handle evaluate(NapiEnv* env, const std::string& script);

// Calls a function of ours, with the same result if it throws.
Handle call_quietly(NapiEnv* env, Handle function, std::initializer_list<Handle> arguments);

// A JavaScript function of ours, which is kept for as long as its environment.
class OwnFunction {
 public:
  OwnFunction() = default;
  OwnFunction(NapiEnv* env, Handle function);

  // Returns null if there is no function, or if it throws. The program sees no exception but a termination.
  Handle operator()(std::initializer_list<Handle> arguments) const;

 private:
  NapiEnv* env_ = nullptr;
  NapiReference* reference_ = nullptr;
};

}  // namespace jitscope::v8
