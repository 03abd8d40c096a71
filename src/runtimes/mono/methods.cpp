#include "mono/methods.h"

#include <mono/metadata/class.h>
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/image.h>
#include <mono/metadata/loader.h>
#include <mono/metadata/metadata.h>

#include <algorithm>
#include <jitscope/jitscope.hpp>
#include <memory>
#include <optional>

#include "cil/names.h"
#include "mono/prologue.h"

namespace jitscope::mono {

MethodName name_of(MonoMethod* method) {
  // Only what Mono has made up lacks a token, and only its full name tells what that is.
  if (mono_method_get_token(method) == 0) {
    const std::unique_ptr<char, void (*)(void*)> full(mono_method_full_name(method, 0), mono_free);
    return name_of_wrapper(full.get(), mono_method_get_name(method));
  }
  std::vector<std::string_view> types;
  MonoClass* outermost = nullptr;
  for (MonoClass* type = mono_method_get_class(method); type != nullptr;
       type = mono_class_get_nesting_type(type)) {
    types.emplace_back(mono_class_get_name(type));
    outermost = type;
  }
  std::reverse(types.begin(), types.end());
  return {cil::name_as_written(mono_class_get_namespace(outermost), types, mono_method_get_name(method)),
          false};
}

MethodLines place_of(MonoMethod* method, MonoJitInfo* info) {
  const uint32_t token = mono_method_get_token(method);
  if (token == 0) return {};
  MonoImage* image = mono_class_get_image(mono_method_get_class(method));
  MethodLines lines = lines_of(image, token, info);
  if (const char* assembly = mono_image_get_filename(image); lines.file.empty() && assembly != nullptr)
    lines.file = assembly;
  // The methods of a state machine are parts of the one that was written.
  if (lines.first == 0 &&
      cil::origin_of_state_machine(mono_class_get_name(mono_method_get_class(method))).empty())
    lines.row = mono_metadata_token_index(token);
  return lines;
}

std::span<const uint8_t> code_of(MonoJitInfo* info) {
  return {static_cast<const uint8_t*>(mono_jit_info_get_code_start(info)),
          static_cast<size_t>(mono_jit_info_get_code_size(info))};
}

void announce_method(const MethodName& name, std::span<const uint8_t> bytes, const MethodLines& lines,
                     Origin origin) {
  const FrameRules rules = rules_of_prologue(bytes);
  const jitscope_code code{.struct_size = sizeof code,
                           .start = reinterpret_cast<uint64_t>(bytes.data()),
                           .size = bytes.size(),
                           .kind = name.is_stub ? JITSCOPE_CODE_STUB : JITSCOPE_CODE_FUNCTION,
                           .tier = text(name.is_stub                  ? "wrapper"
                                        : origin == Origin::aot_image ? "aot"
                                                                      : "jit"),
                           .function = {text(name.text), text(lines.file), lines.first, lines.row},
                           .positions = lines.positions.data(),
                           .position_count = lines.positions.size(),
                           .frame_rules = rules.data(),
                           .frame_rule_count = rules.size()};
  std::optional<ExistingCode> existing;
  if (origin != Origin::jit) existing.emplace();
  // After an attach, the older chunks are unknown.
  if (origin == Origin::aot_image || jitscope_buffer_added(&code) == JITSCOPE_NOT_FOUND)
    jitscope_code_added(&code);
}

}  // namespace jitscope::mono
