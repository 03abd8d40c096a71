#include "dotnet/metadata/classes.h"

#include "cil/names.h"
#include "dotnet/clr/info.h"
#include "dotnet/metadata/modules.h"

namespace jitscope::dotnet {
namespace {

struct Class {
  explicit Class(ClassId id) {
    arguments = list_of<ClassId>(
        [&](auto... list) { return kGetClass(info, id, &module, &token, &parent, list...); });
  }

  ModuleId module = 0;  // 0 for an array or a pointer.
  Token token = 0;
  ClassId parent = 0;
  std::vector<ClassId> arguments;
};

}  // namespace

uint32_t rank_of(ClassId type) {
  uint32_t rank = 0;
  kGetArrayElement(info, type, nullptr, nullptr, &rank);
  return rank;
}

std::string class_name(ClassId type) {
  ClassId element = 0;
  if (uint32_t rank = 0; kGetArrayElement(info, type, nullptr, &element, &rank) && rank != 0)
    return class_name(element) + '[' + std::string(rank - 1, ',') + ']';
  const Class found(type);
  if (found.module == 0) return "(pointer)";
  const TypeName own = module_of(found.module)->metadata().type(found.token);
  std::string name = own.name_space;
  for (const std::string& part : own.nesting)
    name += (name.empty() ? "" : ".") + part.substr(0, part.find('`'));
  for (const ClassId& argument : found.arguments)
    name += (&argument == found.arguments.data() ? '<' : ',') + class_name(argument);
  return found.arguments.empty() ? name : name + '>';
}

std::map<uint64_t, std::string> fields_of(ClassId type) {
  const Class found(type);
  if (found.module == 0) return {};
  std::map<uint64_t, std::string> fields;
  if (found.parent != 0) fields = fields_of(found.parent);
  // The offsets in a struct leave out the first word of its box.
  const uint64_t header =
      found.parent != 0 && class_name(found.parent) == "System.ValueType" ? sizeof(ClassId) : 0;
  const auto fill = [&](uint32_t capacity, uint32_t* length, FieldPlace* places) {
    return kGetClassLayout(info, type, places, capacity, length, nullptr);
  };
  for (const FieldPlace& place : list_of<FieldPlace>(fill))
    fields[header + place.offset] =
        cil::field_as_written(module_of(found.module)->metadata().field(place.field).name);
  return fields;
}

}  // namespace jitscope::dotnet
