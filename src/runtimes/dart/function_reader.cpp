#include "dart/function_reader.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "common/patch.h"

namespace jitscope::dart {
namespace {

using runtimes::Patch;
using Code = VmSymbols::Code;

// Offsets count from a tagged pointer.
struct Layout {
  std::string_view version;
  uint8_t code_owner;
  uint8_t function_position;
  uint8_t function_class_id;
  uint32_t script_class_id;
  uint32_t latin1_string_class_id;
};

constexpr std::array kLayouts = {Layout{"3.12.", 0x37, 0x5f, 7, 12, 94}};

using Object = uint64_t;

struct ObjectHandle {
  const void* methods;
  Object object;
};

struct Internals {
  const Layout* layout;
  const ObjectHandle* (*function_handle)(Object function);
  const char* (*name_of)(const ObjectHandle* function);
  Object (*script_of)(const ObjectHandle* function);
  // These two call no virtual method, so a handle of our own making will do.
  Object (*url_of)(const ObjectHandle* script);
  bool (*locate)(const ObjectHandle* script, const int32_t* position, intptr_t* line, intptr_t* column);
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

bool has_class(Object object, uint32_t id) {
  return (object & 1) != 0 && field<uint32_t>(object, -1) >> 12 == id;
}

void notify(const char* name, const void* code, bool is_optimized) {
  notification = {static_cast<const ObjectHandle*>(code), is_optimized};
  notify_original(name, code, is_optimized);
  notification = {};
}

// The overload of `callees` that `caller` calls.
const uint8_t* called_by(Code caller, const std::vector<Code>& callees) {
  constexpr size_t kCallSize = 5;
  for (size_t i = 0; i + kCallSize <= caller.size(); ++i) {
    const auto next = reinterpret_cast<uint64_t>(caller.data()) + i + kCallSize;
    for (const Code& callee : callees) {
      if (caller[i] == 0xe8 && next + field<int32_t>(next, -4) == reinterpret_cast<uint64_t>(callee.data()))
        return callee.data();
    }
  }
  return nullptr;
}

// Returns the function to patch, or null if this build is not as `layout` says.
const uint8_t* find_internals(const VmSymbols& symbols, const Layout& layout) {
  const auto only = [&](std::string_view name) { return symbols.only(name).data(); };
  // One overload reads the code's owner and checks that it is a function; another calls the observers.
  const std::string load_owner = {'\x48', '\x8b', '\x78', static_cast<char>(layout.code_owner)};
  const std::string check_class = {'\xc1', '\xe8', '\x0c',
                                   '\x83', '\xf8', static_cast<char>(layout.function_class_id)};
  const uint8_t* to_patch = nullptr;
  const uint8_t* function_handle = nullptr;
  for (const Code& overload : symbols.find("dart::Code::NotifyCodeObservers")) {
    const std::string_view bytes = bytes_of(overload);
    if (bytes.starts_with(Patch::kFullPrologue)) {
      if (to_patch != nullptr) return nullptr;
      to_patch = overload.data();
    } else if (bytes.find(load_owner) != bytes.npos && bytes.find(check_class) != bytes.npos) {
      function_handle = called_by(overload, symbols.find("dart::Function::Handle"));
    }
  }
  internals.layout = &layout;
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

}  // namespace

std::string read_functions_with(const VmSymbols& symbols, std::string_view version) {
  const auto* layout = std::find_if(kLayouts.begin(), kLayouts.end(),
                                    [&](const Layout& known) { return version.starts_with(known.version); });
  if (layout == kLayouts.end()) return "Dart " + std::string(version) + " is not a version that we know";
  if (symbols.empty()) return symbols.path() + " is missing or is from another build";
  decltype(&notify) target = nullptr;
  if (!bind(target, find_internals(symbols, *layout))) return "this build of Dart failed the self-check";
  return Patch::wrap(target, notify, notify_original) ? "" : "the system does not let us patch Dart";
}

std::optional<ReadFunction> read_observed_function() {
  if (notification.code == nullptr) return std::nullopt;
  const Layout& layout = *internals.layout;
  ReadFunction result{.is_optimized = notification.is_optimized};
  const auto owner = field<Object>(notification.code->object, layout.code_owner);
  if (!has_class(owner, layout.function_class_id)) return result;

  // None of these allocates on the heap, so no object moves meanwhile.
  const ObjectHandle* function = internals.function_handle(owner);
  result.name = internals.name_of(function);
  const ObjectHandle script{nullptr, internals.script_of(function)};
  if (!has_class(script.object, layout.script_class_id)) return result;
  result.url = latin1_of(internals.url_of(&script));
  const auto position = field<int32_t>(function->object, layout.function_position);
  intptr_t line = 0;
  intptr_t column = 0;
  if (internals.locate(&script, &position, &line, &column)) {
    result.line = static_cast<uint32_t>(line);
    result.column = static_cast<uint32_t>(column);
  }
  return result;
}

}  // namespace jitscope::dart
