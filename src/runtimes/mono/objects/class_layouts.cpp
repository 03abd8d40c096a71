#include "mono/objects/class_layouts.h"

#include <mono/metadata/attrdefs.h>

#include <memory>

#include "cil/names.h"

namespace jitscope::mono {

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
      const std::string own = cil::field_as_written(mono_field_get_name(field));
      if ((flags & MONO_FIELD_ATTR_STATIC) == 0) {
        fields[mono_field_get_offset(field)] = own;
      } else if (owner == type && (flags & (MONO_FIELD_ATTR_LITERAL | MONO_FIELD_ATTR_HAS_RVA)) == 0) {
        statics[mono_field_get_offset(field)] = name + '.' + own;
      }
    }
  }
}

}  // namespace jitscope::mono
