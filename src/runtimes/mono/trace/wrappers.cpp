#include "mono/trace/wrappers.h"

#include <mono/metadata/attrdefs.h>
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/loader.h>

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <string_view>

namespace jitscope::mono {
namespace {

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](auto part) { return text.find(part) != std::string_view::npos; });
}

bool is_pinvoke(MonoClass* type, std::string_view name) {
  void* place = nullptr;
  while (MonoMethod* method = mono_class_get_methods(type, &place)) {
    if (name == mono_method_get_name(method) &&
        (mono_method_get_flags(method, nullptr) & MONO_METHOD_ATTR_PINVOKE_IMPL) != 0)
      return true;
  }
  return false;
}

// The runtime's own functions that only compute are many and frequent, and a thread counts as running in
// them. Whatever is not known to be one of those is treated as any native code.
bool only_computes(std::string_view space, std::string_view type, std::string_view name) {
  if (name.starts_with("__icall_wrapper_"))
    return !has_any(name, {"monitor_enter"}) || name.ends_with("_fast");
  if (name.starts_with("wrapper_native")) return false;
  if (space == "System") return type != "ConsoleDriver" && name != "WaitForPendingFinalizers";
  if (space == "System.Threading")
    return !has_any(name, {"Wait", "wait", "Sleep", "Join", "Enter", "enter", "Suspend"});
  return space == "Mono" || space == "System.Text" || space == "System.Globalization" ||
         space.starts_with("System.Reflection") || space.starts_with("System.Runtime");
}

}  // namespace

Wrapper classify_wrapper(MonoMethod* method) {
  if (mono_method_get_token(method) != 0) return Wrapper::none;
  const std::unique_ptr<char, void (*)(void*)> owned(mono_method_full_name(method, 0), mono_free);
  const std::string_view full = owned.get();
  if (full.starts_with("(wrapper runtime-invoke)") || full.starts_with("(wrapper native-to-managed)"))
    return Wrapper::to_managed;
  if (!full.starts_with("(wrapper managed-to-native)")) return Wrapper::none;

  MonoClass* type = mono_method_get_class(method);
  const std::string_view name = mono_method_get_name(method);
  if (full.ends_with("GCHandle:GetTarget")) return Wrapper::handle_getter;
  if (full.ends_with("GCHandle:GetTargetHandle")) return Wrapper::handle_setter;
  if (name.starts_with("__icall_wrapper_") && has_any(name, {"_alloc_", "_new"})) return Wrapper::allocator;
  return only_computes(mono_class_get_namespace(type), mono_class_get_name(type), name) &&
                 !is_pinvoke(type, name)
             ? Wrapper::none
             : Wrapper::to_native;
}

}  // namespace jitscope::mono
