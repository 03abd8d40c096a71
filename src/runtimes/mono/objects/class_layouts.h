#pragma once

// The names of classes and their fields, for allocation reports and heap snapshots.

#include <mono/metadata/class.h>

#include <map>
#include <string>
#include <unordered_map>

namespace jitscope::mono {

// With its type arguments, as in "System.Collections.Generic.List<Order>".
std::string class_name(MonoClass* type);

struct ClassLayout {
  std::string name;
  uint64_t element_size = 0;               // 0 unless it is an array.
  std::map<uint64_t, std::string> fields;  // These two by offset.
  std::map<uint64_t, std::string> statics;

  explicit ClassLayout(MonoClass* type);
};

}  // namespace jitscope::mono
