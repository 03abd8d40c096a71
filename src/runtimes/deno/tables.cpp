#include "deno/tables.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

namespace jitscope::deno {
namespace {

using TypeNumbers = std::map<std::string, int, std::less<>>;

constexpr int kFirstNonString = 0x80;

constexpr std::array<std::pair<std::string_view, int>, 8> kConstants = {{
    {"SmiShiftSize", 31},
    {"FirstNonstringType", kFirstNonString},
    {"off_fp_context", -8},
    {"off_fp_function", -16},
    {"off_fp_bytecode_array", -32},
    {"off_fp_bytecode_offset", -40},
    {"class_JSFunction__context__Context", 40},
    {"class_Map__constructor_or_back_pointer__Tagged_Object_", 32},
}};

// Constants that are not named after their type. A function with a prototype gets its name as any object
// does.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kTypeAliases = {{
    {"FirstContextType", "AWAIT_CONTEXT_TYPE"},
    {"LastContextType", "WITH_CONTEXT_TYPE"},
    {"type_JSFunction__JS_FUNCTION_TYPE", "JS_FUNCTION_WITHOUT_PROTOTYPE_TYPE"},
}};

template <class Table>
auto look_up(const Table& table, std::string_view name) {
  const auto found = std::ranges::find_if(table, [&](const auto& entry) { return entry.first == name; });
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

TypeNumbers read_type_numbers(const Functions& v8) {
  // Between these ranges are the types for embedders, which V8 is slow to name.
  constexpr std::array<std::pair<int, int>, 2> kRanges = {{{kFirstNonString, 0x422}, {0x80b, 0x880}}};
  TypeNumbers numbers;
  for (const auto& [first, end] : kRanges) {
    for (int type = first; type < end; ++type) {
      const Functions::String name = v8.type_name(type);
      const bool is_long = name.capacity >> 63 != 0;
      numbers.emplace(is_long ? name.data : reinterpret_cast<const char*>(&name), type);
      if (is_long) v8.free(name.data);
    }
  }
  return numbers;
}

}  // namespace

std::optional<int> find_constant(const Functions& v8, std::string_view name) {
  if (const auto value = look_up(kConstants, name)) return value;
  // Workers can outlive static destructors.
  static const TypeNumbers& numbers = *new TypeNumbers(read_type_numbers(v8));
  const size_t separator = name.starts_with("type_") ? name.find("__") : std::string_view::npos;
  const std::string_view own = separator != std::string_view::npos ? name.substr(separator + 2) : "";
  const auto found = numbers.find(look_up(kTypeAliases, name).value_or(own));
  return found != numbers.end() ? std::optional(found->second) : std::nullopt;
}

// Each row begins with the four prefixes and the seven breakpoints.
std::span<const uint8_t> find_bytecode_sizes(const runtimes::Segment& constants) {
  constexpr size_t kMostBytecodes = 256;
  const size_t narrow = runtimes::find_text(constants.bytes, "\1\1\1\1\1\2\3\4\5\5\6");
  if (narrow == std::string_view::npos) return {};
  const size_t row_size = constants.bytes.substr(narrow, kMostBytecodes).find("\1\1\1\1\1\3\5\7\11\7\11");
  if (row_size == std::string_view::npos) return {};
  return {reinterpret_cast<const uint8_t*>(constants.address + narrow), 3 * row_size};
}

}  // namespace jitscope::deno
