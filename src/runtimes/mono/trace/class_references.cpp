#include "mono/trace/class_references.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/attrdefs.h>

#include <algorithm>
#include <cstring>

namespace jitscope::mono {
namespace {

constexpr int64_t kWordSize = 8;
constexpr uint32_t kHeaderWords = 2;
constexpr uint32_t kArrayHeaderWords = 4;

void add_fields(MonoClass* type, int64_t start, std::vector<uint32_t>& words);

void add_value(MonoType* type, int64_t offset, std::vector<uint32_t>& words) {
  if (mono_type_is_reference(type) != 0) return words.push_back(static_cast<uint32_t>(offset / kWordSize));
  // The offsets of a struct's fields are those that they have in its box.
  if (mono_type_is_struct(type) != 0)
    add_fields(mono_class_from_mono_type(type), offset - int64_t{kHeaderWords} * kWordSize, words);
}

void add_fields(MonoClass* type, int64_t start, std::vector<uint32_t>& words) {
  for (; type != nullptr; type = mono_class_get_parent(type)) {
    void* place = nullptr;
    while (MonoClassField* field = mono_class_get_fields(type, &place)) {
      if ((mono_field_get_flags(field) & MONO_FIELD_ATTR_STATIC) == 0)
        add_value(mono_field_get_type(field), start + mono_field_get_offset(field), words);
    }
  }
}

}  // namespace

runtimes::ReferenceMap references_of(MonoClass* type) {
  runtimes::ReferenceMap map{.is_immutable = type == mono_get_string_class()};
  if (mono_class_get_rank(type) > 0) {
    MonoClass* element = mono_class_get_element_class(type);
    add_value(mono_class_get_type(element), 0, map.element_fields);
    map.first_element = kArrayHeaderWords;
    map.element_words = mono_array_element_size(type) / kWordSize;
    // The entries of a ConditionalWeakTable.
    map.has_ephemerons = mono_class_get_image(element) == mono_get_corlib() &&
                         std::strcmp(mono_class_get_name(element), "Ephemeron") == 0;
  } else {
    add_fields(type, 0, map.fields);
  }
  // Fields with an explicit layout may overlap.
  for (std::vector<uint32_t>* words : {&map.fields, &map.element_fields}) {
    std::sort(words->begin(), words->end());
    words->erase(std::unique(words->begin(), words->end()), words->end());
  }
  return map;
}

}  // namespace jitscope::mono
