#include "dart/engine/object_layout.h"

#include <algorithm>
#include <array>
#include <bit>
#include <initializer_list>

#include "dart/engine/machine_code.h"
#include "dart/engine/objects.h"

namespace jitscope::dart {
namespace {

// 0 unless the VM has each of these kinds.
uint32_t kinds_named(const VmSymbols& symbols, std::initializer_list<std::string_view> names) {
  constexpr int kKindsInUse = 15;  // The VM has more, and aborts beyond its last.
  const char* (*name_of)(int kind) = nullptr;
  if (!bind(name_of, symbols.only("dart::Function::KindToCString").data())) return 0;
  uint32_t kinds = 0;
  for (int kind = 0; kind < kKindsInUse; ++kind) {
    if (std::ranges::count(names, name_of(kind)) != 0) kinds |= 1U << kind;
  }
  return static_cast<size_t>(std::popcount(kinds)) == names.size() ? kinds : 0;
}

// The getter reads an object in which each word holds its own offset.
bool find_field(const VmSymbols& symbols, std::string_view getter, uint32_t& offset) {
  Object (*get)(const ObjectHandle*) = nullptr;
  constexpr size_t kMaxSize = 16;  // Too small to follow a pointer out of the object.
  const VmSymbols::Code code = symbols.only(getter);
  if (code.size() > kMaxSize || !bind(get, code.data())) return false;
  std::array<uint64_t, 64> words{};
  for (size_t i = 0; i < words.size(); ++i) words[i] = i * sizeof(Object);
  const ObjectHandle probe{nullptr, reinterpret_cast<Object>(words.data()) + 1};
  offset = get(&probe) - 1;
  return offset < sizeof words;
}

}  // namespace

std::optional<ObjectLayout> find_object_layout(const VmSymbols& symbols) {
  ObjectLayout found{};
  const auto field = [&](uint32_t& offset, const char* name) {
    return symbols.find_offset(name, offset) && offset-- != 0;
  };
  uint32_t string_class = 0;
  if (!symbols.find_class("Array", found.array_class) || !symbols.find_class("Code", found.code_class) ||
      !symbols.find_class("Function", found.function_class) || !symbols.find_class("String", string_class) ||
      !symbols.find_class("Script", found.script_class) ||
      !symbols.find_class("CodeSourceMap", found.source_map_class) ||
      !field(found.array_length, "Array::length") || !field(found.array_elements, "Array::data") ||
      !field(found.string_length, "String::length") || !field(found.string_letters, "OneByteString::data") ||
      !field(found.code_instructions, "Code::instructions") ||
      !field(found.function_kind, "Function::kind_tag") ||
      !find_field(symbols, "dart::Code::inlined_id_to_function", found.code_inlined_functions))
    return std::nullopt;

  // The readers check the class of what they find in these two fields.
  found.code_owner = found.code_instructions + sizeof(Object);
  found.code_source_map = found.code_inlined_functions + sizeof(Object);
  found.latin1_string_class = string_class + 1;
  found.function_position = found.function_kind - 2 * sizeof(int32_t);
  found.kinds_with_body = kinds_named(
      symbols, {"RegularFunction", "ClosureFunction", "GetterFunction", "SetterFunction", "Constructor"});
  found.forwarder_kinds =
      kinds_named(symbols, {"ImplicitClosureFunction", "MethodExtractor", "DynamicInvocationForwarder"});
  const bool is_checked =
      found.kinds_with_body != 0 && found.forwarder_kinds != 0 &&
      loads_int32_field(symbols.only("dart::Function::SourceSize"), found.function_position) &&
      std::ranges::any_of(symbols.find("dart::OneByteString::New"), [&](VmSymbols::Code overload) {
        return has_operand(overload, found.latin1_string_class);
      });
  return is_checked ? std::optional(found) : std::nullopt;
}

}  // namespace jitscope::dart
