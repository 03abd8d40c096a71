#include "mono/objects/class_layouts.h"

#include <mono/metadata/attrdefs.h>

#include <memory>

namespace jitscope::mono {
namespace {

// The field behind the property Total is "<Total>k__BackingField".
std::string name_as_written(std::string_view field) {
  constexpr std::string_view kEnding = ">k__BackingField";
  return std::string(field.starts_with('<') && field.ends_with(kEnding)
                         ? field.substr(1, field.size() - kEnding.size() - 1)
                         : field);
}

}  // namespace

std::string class_name(MonoClass* type) {
  const std::unique_ptr<char, void (*)(void*)> name(mono_type_get_name(mono_class_get_type(type)), mono_free);
  return name.get();
}

ClassLayout::ClassLayout(MonoClass* type) : name(class_name(type)) {
  if (mono_class_get_rank(type) > 0) element_size = mono_array_element_size(type);
  for (MonoClass* owner = type; owner != nullptr; owner = mono_class_get_parent(owner)) {
    void* place = nullptr;
    while (MonoClassField* field = mono_class_get_fields(owner, &place)) {
      const uint32_t flags = mono_field_get_flags(field);
      const std::string own = name_as_written(mono_field_get_name(field));
      if ((flags & MONO_FIELD_ATTR_STATIC) == 0) {
        fields[mono_field_get_offset(field)] = own;
      } else if (owner == type && (flags & (MONO_FIELD_ATTR_LITERAL | MONO_FIELD_ATTR_HAS_RVA)) == 0) {
        statics[mono_field_get_offset(field)] = name + '.' + own;
      }
    }
  }
}

std::string_view field_at(const std::map<uint64_t, std::string>& fields, uint64_t offset) {
  const auto next = fields.upper_bound(offset);
  return next != fields.begin() ? std::string_view(std::prev(next)->second) : std::string_view();
}

}  // namespace jitscope::mono
