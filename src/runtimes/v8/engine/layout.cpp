#include "v8/engine/layout.h"

#include <algorithm>
#include <array>
#include <utility>

#include "v8/engine/engine.h"

namespace jitscope::v8 {
namespace {

// clang-format off
constexpr std::array<VersionLayout, 6> kVersions = {{
  // V8     closure  script  bytecode  stream  code    relocations  deopt data  shift  modes   lag
  {11, 3,   24,      32,     54, 32,   16,     16, 24, true,  8,    2, 7,       1,     14, 20, 0},  // Node 20
  {12, 4,   32,      32,     64, 24,   32,     8,  16, false, 16,   2, 7,       1,     15, 20, 0},  // Node 22
  {13, 6,   32,      40,     64, 24,   32,     8,  16, false, 16,   3, 8,       1,     17, 22, 0},  // Node 24
  {14, 6,   32,      40,     64, 24,   32,     8,  16, false, 16,   3, 8,       2,     17, 22, 4},  // Node 26
  {15, 0,   32,      40,     64, 24,   32,     8,  16, false, 16,   3, 8,       3,     17, 22, 4},  // Deno 2.9.6
  {15, 8,   32,      40,     64, 24,   32,     8,  16, false, 16,   3, 8,       3,     18, 23, 4},  // Deno 2.9.10
}};
// clang-format on

// Empty if the engine's debug constants agree with the table.
std::string first_disagreement(const VersionLayout& layout) {
  const std::array<std::pair<const char*, int>, 12> expected = {{
      {"TaggedSize", 8},
      {"SmiShiftSize", 31},
      {"class_Map__instance_type__uint16_t", offset::kMapInstanceType},
      {"class_String__length__int32_t", offset::kStringLength},
      {"class_Script__name__Object", offset::kScriptName},
      {"class_Script__line_ends__Object", offset::kScriptLineEnds},
      {"class_JSFunction__shared__SharedFunctionInfo", layout.closure_function},
      {layout.major < 12 ? "class_SharedFunctionInfo__script_or_debug_info__HeapObject"
                         : "class_SharedFunctionInfo__script__Tagged_HeapObject_",
       layout.function_script},
      {"class_BytecodeArray__data__uintptr_t", layout.bytecode_start},
      {"class_InstructionStream__instruction_start__uintptr_t", layout.stream_start},
      {"DeoptimizationDataLiteralArrayIndex", layout.literals_index},
      {"DeoptimizationDataInliningPositionsIndex", layout.inlinings_index},
  }};
  for (const auto& [name, value] : expected) {
    if (debug_constant(name) != value) return name;
  }
  return {};
}

InstanceTypes read_instance_types() {
  // No object has this type, so one that the engine lacks matches nothing.
  const auto type = [](const char* name) { return debug_constant(std::string("type_") + name).value_or(-2); };
  return {.function = type("SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"),
          .function_wrapper = type("SharedFunctionInfoWrapper__SHARED_FUNCTION_INFO_WRAPPER_TYPE"),
          .script = type("Script__SCRIPT_TYPE"),
          .bytecode = type("BytecodeArray__BYTECODE_ARRAY_TYPE"),
          .code = type("Code__CODE_TYPE"),
          .stream = type("InstructionStream__INSTRUCTION_STREAM_TYPE"),
          .byte_array = type("ByteArray__BYTE_ARRAY_TYPE"),
          .trusted_byte_array = type("TrustedByteArray__TRUSTED_BYTE_ARRAY_TYPE"),
          .fixed_array = type("FixedArray__FIXED_ARRAY_TYPE"),
          .trusted_fixed_array = type("TrustedFixedArray__TRUSTED_FIXED_ARRAY_TYPE"),
          .protected_fixed_array = type("ProtectedFixedArray__PROTECTED_FIXED_ARRAY_TYPE"),
          .weak_fixed_array = type("WeakFixedArray__WEAK_FIXED_ARRAY_TYPE"),
          .trusted_weak_fixed_array = type("TrustedWeakFixedArray__TRUSTED_WEAK_FIXED_ARRAY_TYPE")};
}

}  // namespace

const Layout* find_layout(std::string& reason) {
  const std::string name = "V8 " + std::to_string(engine().major) + '.' + std::to_string(engine().minor);
  const auto* version = std::find_if(kVersions.begin(), kVersions.end(), [](const VersionLayout& known) {
    return known.major == engine().major && known.minor == engine().minor;
  });
  if (version == kVersions.end()) {
    reason = name + " is not that of Node 20, 22, 24 or 26";
    return nullptr;
  }
  // A supplied engine has no constants for these offsets. Its machine code has shown which build it is.
  if (const std::string constant = supplied_symbols() == nullptr ? first_disagreement(*version) : "";
      !constant.empty()) {
    reason = "this build of " + name + " has an unexpected " + constant;
    return nullptr;
  }
  if (version->major >= 15) offset::array_length = offset::kLength;
  static const Layout layout{*version, read_instance_types()};
  return &layout;
}

}  // namespace jitscope::v8
