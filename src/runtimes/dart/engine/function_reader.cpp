#include "dart/engine/function_reader.h"

#include <jitscope/jitscope.hpp>
#include <tuple>

#include "common/file_url.h"
#include "common/patch.h"
#include "dart/code/observed_name.h"
#include "dart/engine/machine_code.h"
#include "dart/engine/objects.h"

namespace jitscope::dart {
namespace {

using runtimes::Patch;
using Code = VmSymbols::Code;

struct Internals {
  ObjectLayout layout;
  const ObjectHandle* (*function_handle)(Object function);
  const char* (*name_of)(const ObjectHandle* function);
  Object (*script_of)(const ObjectHandle* function);
  // These two call no virtual method, so a handle of our own making will do.
  Object (*url_of)(const ObjectHandle* script);
  bool (*locate)(const ObjectHandle* script, const int32_t* position, intptr_t* line, intptr_t* column);
  void (*notify_observers)(const void* code, bool is_optimized);
};

struct Notification {
  const ObjectHandle* code = nullptr;
  bool is_optimized = false;
};

Internals internals;
void (*notify_original)(const char* name, const void* code, bool is_optimized);
thread_local Notification notification;

bool has_class(Object object, uint32_t id) { return (object & 1) != 0 && class_of(object) == id; }

void notify(const char* name, const void* code, bool is_optimized) {
  notification = {static_cast<const ObjectHandle*>(code), is_optimized};
  notify_original(name, code, is_optimized);
  notification = {};
}

// Returns the function to patch, or null if this build is not as we expect.
const uint8_t* find_internals(const VmSymbols& symbols) {
  const std::optional<ObjectLayout> layout = find_object_layout(symbols);
  if (!layout) return nullptr;
  const auto only = [&](std::string_view name) { return symbols.only(name).data(); };
  // One overload reads the code's owner and checks that it is a function; another calls the observers.
  const uint8_t* to_patch = nullptr;
  const uint8_t* function_handle = nullptr;
  for (const Code& overload : symbols.find("dart::Code::NotifyCodeObservers")) {
    if (saves_all_registers(overload)) {
      if (to_patch != nullptr) return nullptr;
      to_patch = overload.data();
    } else if (checks_class_of_field(overload, layout->code_owner, layout->function_class)) {
      function_handle = called_by(overload, symbols.find("dart::Function::Handle"));
      bind(internals.notify_observers, overload.data());
    }
  }
  internals.layout = *layout;
  const bool has_all = bind(internals.function_handle, function_handle) &&
                       bind(internals.name_of, only("dart::Function::QualifiedScrubbedNameCString")) &&
                       bind(internals.script_of, only("dart::Function::script")) &&
                       bind(internals.url_of, only("dart::Script::resolved_url")) &&
                       bind(internals.locate, only("dart::Script::GetTokenLocation"));
  return has_all ? to_patch : nullptr;
}

std::string_view latin1_of(Object string) {
  const ObjectLayout& layout = internals.layout;
  if (!has_class(string, layout.latin1_string_class)) return {};
  return {reinterpret_cast<const char*>(string + layout.string_letters),
          value_at<uint64_t>(string + layout.string_length) >> 1};
}

bool has_kind(Object function, uint32_t kinds) {
  return (kinds >> (value_at<uint32_t>(function + internals.layout.function_kind) & 31) & 1) != 0;
}

ReadFunction read_owner(Object code) {
  const auto owner = value_at<Object>(code + internals.layout.code_owner);
  if (!has_class(owner, internals.layout.function_class)) return {};
  return read_function(internals.function_handle(owner));
}

std::span<uint8_t> read_bytes(Object code) {
  constexpr int kSizeAndFlags = 7;
  constexpr int kBytes = 15;
  const auto instructions = value_at<Object>(code + internals.layout.code_instructions);
  return {reinterpret_cast<uint8_t*>(instructions + kBytes),
          value_at<uint32_t>(instructions + kSizeAndFlags) >> 2};
}

}  // namespace

jitscope_function describe(const ReadFunction& function, std::span<char> buffer) {
  return {text(without_mixin_application(function.name)), text(runtimes::path_of_url(function.url, buffer)),
          function.line, function.column};
}

std::string read_functions_with(const VmSymbols& symbols) {
  decltype(&notify) target = nullptr;
  if (!bind(target, find_internals(symbols))) return symbols.failure();
  return Patch::wrap(target, notify, notify_original) ? "" : "the system does not let us patch Dart";
}

const ObjectLayout& object_layout() { return internals.layout; }

void notify_observers(const void* code, bool is_optimized) { internals.notify_observers(code, is_optimized); }

ReadFunction read_function(const void* handle) {
  const ObjectLayout& layout = internals.layout;
  const auto* function = static_cast<const ObjectHandle*>(handle);
  // None of these allocates on the heap, so no object moves meanwhile.
  ReadFunction result{.name = internals.name_of(function)};
  result.has_body = has_kind(function->object, layout.kinds_with_body);
  result.is_forwarder = has_kind(function->object, layout.forwarder_kinds);
  const ObjectHandle script{nullptr, internals.script_of(function)};
  if (!has_class(script.object, layout.script_class)) return result;
  result.url = latin1_of(internals.url_of(&script));
  result.script = script.object;
  std::tie(result.line, result.column) =
      locate(result, value_at<int32_t>(function->object + layout.function_position));
  return result;
}

std::pair<uint32_t, uint32_t> locate(const ReadFunction& function, int32_t token) {
  const ObjectHandle script{nullptr, function.script};
  intptr_t line = 0;
  intptr_t column = 0;
  if (function.script == 0 || !internals.locate(&script, &token, &line, &column)) return {};
  return {line, column};
}

std::optional<ReadFunction> read_observed_function() {
  if (notification.code == nullptr) return std::nullopt;
  ReadFunction result = read_owner(notification.code->object);
  result.is_optimized = notification.is_optimized;
  return result;
}

ReadSource read_observed_source() {
  constexpr int kMapSize = 7;
  constexpr int kMapBytes = 15;
  const ObjectLayout& layout = internals.layout;
  ReadSource source;
  const auto inlined = value_at<Object>(notification.code->object + layout.code_inlined_functions);
  const uint64_t count =
      has_class(inlined, layout.array_class) ? value_at<uint64_t>(inlined + layout.array_length) >> 1 : 0;
  for (uint64_t i = 0; i < count; ++i) {
    const auto callee = value_at<Object>(inlined + i * sizeof(Object) + layout.array_elements);
    if (!has_class(callee, layout.function_class)) return {};
    source.functions.push_back(read_function(internals.function_handle(callee)));
  }
  if (const auto map = value_at<Object>(notification.code->object + layout.code_source_map);
      has_class(map, layout.source_map_class)) {
    const std::span bytes(reinterpret_cast<const uint8_t*>(map + kMapBytes),
                          value_at<uint64_t>(map + kMapSize));
    source.map = decode_source_map(bytes, count, read_observed_bytes().size());
  }
  return source;
}

std::span<uint8_t> read_observed_bytes() {
  return notification.code != nullptr ? read_bytes(notification.code->object) : std::span<uint8_t>();
}

std::optional<ReadCode> read_code(uint64_t code) {
  if (!has_class(code, internals.layout.code_class)) return std::nullopt;
  return ReadCode{read_owner(code), read_bytes(code)};
}

}  // namespace jitscope::dart
