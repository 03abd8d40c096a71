#include "v8/allocations/constructors.h"

namespace jitscope::v8 {

uint64_t constructor_of_map(const Layout& layout, Tagged map) {
  static const std::optional<int> map_type = debug_constant("type_Map__MAP_TYPE");
  static const std::optional<int> link =
      debug_constant(layout.major < 12 ? "class_Map__constructor_or_back_pointer__Object"
                                       : "class_Map__constructor_or_back_pointer__Tagged_Object_");
  Tagged meta_map = 0;
  uint16_t type = 0;
  if (!map_type || !link || (map & 7) != 1 || !try_read(map - 1, &meta_map, sizeof meta_map) ||
      !try_read(meta_map - 1 + offset::kMapInstanceType, &type, sizeof type) || type != *map_type) {
    return 0;
  }
  // A map that adds a property leads back to the one before it.
  Object object(map);
  while (object.as(*map_type)) object = object.field(*link);
  Tagged function = 0;
  return object && try_read(object.address() + layout.closure_function, &function, sizeof function)
             ? Object(function).address()
             : 0;
}

}  // namespace jitscope::v8
