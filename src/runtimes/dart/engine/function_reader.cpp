#include "dart/engine/function_reader.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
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

// Offsets count from a tagged pointer.
struct Layout {
  std::string_view version;
  uint8_t code_owner;
  uint8_t code_instructions;
  uint8_t function_position;
  uint8_t function_kind;
  uint8_t resume_address;
  uint8_t function_class_id;
  uint32_t script_class_id;
  uint32_t latin1_string_class_id;
  uint32_t finalizer_entry_class_id;
  uint32_t array_class_id;
  uint8_t code_source_map;
  uint32_t source_map_class_id;
};

constexpr std::array kLayouts = {Layout{"3.12.", 0x37, 0x2f, 0x5f, 0x67, 0x17, 7, 12, 94, 56, 90, 0x67, 25}};

struct Internals {
  const Layout* layout;
  std::atomic<uint32_t> code_class_id;
  const ObjectHandle* (*function_handle)(Object function);
  const char* (*name_of)(const ObjectHandle* function);
  Object (*script_of)(const ObjectHandle* function);
  // These two call no virtual method, so a handle of our own making will do.
  Object (*url_of)(const ObjectHandle* script);
  bool (*locate)(const ObjectHandle* script, const int32_t* position, intptr_t* line, intptr_t* column);
  Object (*inlined_functions_of)(const ObjectHandle* code);
  void (*notify_observers)(const void* code, bool is_optimized);
  int (*external_size_offset)();  // In a FinalizerEntry, from its start.
};

struct Notification {
  const ObjectHandle* code = nullptr;
  bool is_optimized = false;
};

Internals internals;
void (*notify_original)(const char* name, const void* code, bool is_optimized);
thread_local Notification notification;

template <class Value>
Value field(Object object, int offset) {
  Value value{};
  std::memcpy(&value, reinterpret_cast<const void*>(object + offset), sizeof value);
  return value;
}

bool has_class(Object object, uint32_t id) { return (object & 1) != 0 && class_of(object) == id; }

void notify(const char* name, const void* code, bool is_optimized) {
  notification = {static_cast<const ObjectHandle*>(code), is_optimized};
  internals.code_class_id = class_of(notification.code->object);
  notify_original(name, code, is_optimized);
  notification = {};
}

// Returns the function to patch, or null if this build is not as `layout` says.
const uint8_t* find_internals(const VmSymbols& symbols, const Layout& layout) {
  const auto only = [&](std::string_view name) { return symbols.only(name).data(); };
  // One overload reads the code's owner and checks that it is a function; another calls the observers.
  const uint8_t* to_patch = nullptr;
  const uint8_t* function_handle = nullptr;
  for (const Code& overload : symbols.find("dart::Code::NotifyCodeObservers")) {
    if (saves_all_registers(overload)) {
      if (to_patch != nullptr) return nullptr;
      to_patch = overload.data();
    } else if (checks_class_of_field(overload, layout.code_owner, layout.function_class_id)) {
      function_handle = called_by(overload, symbols.find("dart::Function::Handle"));
      bind(internals.notify_observers, overload.data());
    }
  }
  internals.layout = &layout;
  bind(internals.inlined_functions_of, only("dart::Code::inlined_id_to_function"));
  bind(internals.external_size_offset, only("dart::compiler::target::FinalizerEntry::external_size_offset"));
  const bool has_all = bind(internals.function_handle, function_handle) &&
                       bind(internals.name_of, only("dart::Function::QualifiedScrubbedNameCString")) &&
                       bind(internals.script_of, only("dart::Function::script")) &&
                       bind(internals.url_of, only("dart::Script::resolved_url")) &&
                       bind(internals.locate, only("dart::Script::GetTokenLocation"));
  return has_all ? to_patch : nullptr;
}

std::string_view latin1_of(Object string) {
  constexpr int kLength = 7;
  constexpr int kLetters = 15;
  if (!has_class(string, internals.layout->latin1_string_class_id)) return {};
  return {reinterpret_cast<const char*>(string + kLetters), field<uint64_t>(string, kLength) >> 1};
}

bool has_kind(Object function, uint32_t kinds) {
  return (kinds >> (field<uint32_t>(function, internals.layout->function_kind) & 31) & 1) != 0;
}

// Of UntaggedFunction::Kind: implicit closures, method extractors and dynamic invocation forwarders.
bool is_forwarder(Object function) { return has_kind(function, 1 << 2 | 1 << 10 | 1 << 14); }

ReadFunction read_owner(Object code) {
  const auto owner = field<Object>(code, internals.layout->code_owner);
  if (!has_class(owner, internals.layout->function_class_id)) return {};
  return read_function(internals.function_handle(owner));
}

std::span<uint8_t> read_bytes(Object code) {
  constexpr int kSizeAndFlags = 7;
  constexpr int kBytes = 15;
  const auto instructions = field<Object>(code, internals.layout->code_instructions);
  return {reinterpret_cast<uint8_t*>(instructions + kBytes),
          field<uint32_t>(instructions, kSizeAndFlags) >> 2};
}

const Layout* layout_for(std::string_view version) {
  const auto* layout = std::find_if(kLayouts.begin(), kLayouts.end(),
                                    [&](const Layout& known) { return version.starts_with(known.version); });
  return layout != kLayouts.end() ? layout : nullptr;
}

}  // namespace

jitscope_function describe(const ReadFunction& function, std::span<char> buffer) {
  return {text(without_mixin_application(function.name)), text(runtimes::path_of_url(function.url, buffer)),
          function.line, function.column};
}

bool has_layout_for(std::string_view version) { return layout_for(version) != nullptr; }

std::string read_functions_with(const VmSymbols& symbols, std::string_view version) {
  const Layout* layout = layout_for(version);
  if (layout == nullptr) return "Dart " + std::string(version) + " is not a version that we know";
  if (symbols.empty()) return symbols.path() + " is missing or is from another build";
  decltype(&notify) target = nullptr;
  if (!bind(target, find_internals(symbols, *layout))) return "this build of Dart failed the self-check";
  return Patch::wrap(target, notify, notify_original) ? "" : "the system does not let us patch Dart";
}

void notify_observers(const void* code, bool is_optimized) { internals.notify_observers(code, is_optimized); }

ReadFunction read_function(const void* handle) {
  // Of UntaggedFunction::Kind: plain functions, closures, getters, setters and constructors.
  constexpr uint32_t kKindsWithBody = 0b111011;
  const Layout& layout = *internals.layout;
  const auto* function = static_cast<const ObjectHandle*>(handle);
  // None of these allocates on the heap, so no object moves meanwhile.
  ReadFunction result{.name = internals.name_of(function)};
  result.has_body = has_kind(function->object, kKindsWithBody);
  result.is_forwarder = is_forwarder(function->object);
  const ObjectHandle script{nullptr, internals.script_of(function)};
  if (!has_class(script.object, layout.script_class_id)) return result;
  result.url = latin1_of(internals.url_of(&script));
  result.script = script.object;
  std::tie(result.line, result.column) =
      locate(result, field<int32_t>(function->object, layout.function_position));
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

bool is_observed_code_glue(const ReadFunction& function) {
  if (!function.is_forwarder) return false;
  const std::vector<ReadFunction> inlined = read_observed_source().functions;
  return std::none_of(inlined.begin(), inlined.end(), [&](const ReadFunction& callee) {
    return !callee.is_forwarder && callee.name == function.name;
  });
}

ReadSource read_observed_source() {
  constexpr int kMapSize = 7;
  constexpr int kMapBytes = 15;
  constexpr int kArrayLength = 15;
  constexpr int kArrayElements = 23;
  const Layout& layout = *internals.layout;
  ReadSource source;
  if (internals.inlined_functions_of == nullptr) return source;
  if (const auto map = field<Object>(notification.code->object, layout.code_source_map);
      has_class(map, layout.source_map_class_id))
    source.map = {reinterpret_cast<const uint8_t*>(map + kMapBytes), field<uint64_t>(map, kMapSize)};
  const Object inlined = internals.inlined_functions_of(notification.code);
  const uint64_t count =
      has_class(inlined, layout.array_class_id) ? field<uint64_t>(inlined, kArrayLength) >> 1 : 0;
  for (uint64_t i = 0; i < count; ++i) {
    const auto callee = field<Object>(inlined + i * sizeof(Object), kArrayElements);
    if (!has_class(callee, layout.function_class_id)) return {};
    source.functions.push_back(read_function(internals.function_handle(callee)));
  }
  return source;
}

std::span<uint8_t> read_observed_bytes() {
  return notification.code != nullptr ? read_bytes(notification.code->object) : std::span<uint8_t>();
}

std::optional<ReadCode> read_code(uint64_t code) {
  if (!has_class(code, internals.code_class_id)) return std::nullopt;
  return ReadCode{read_owner(code), read_bytes(code)};
}

std::optional<uint64_t> external_size_of_finalizer(uint64_t object) {
  if (internals.external_size_offset == nullptr ||
      !has_class(object, internals.layout->finalizer_entry_class_id))
    return std::nullopt;
  return field<uint64_t>(object, internals.external_size_offset() - 1);
}

uint64_t resume_address_of(uint64_t state) {
  return field<uint64_t>(state, internals.layout->resume_address);
}

bool reads_resume_address(std::span<const uint8_t> stub) {
  return loads_from_suspended_state(stub, internals.layout->resume_address);
}

}  // namespace jitscope::dart
