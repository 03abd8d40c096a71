#include "jvm/engine/vm_structs.h"

#include <dlfcn.h>

#include "jvm/engine/reader.h"

namespace jitscope::jvm {
namespace {

// One exported array. Other symbols give the size of its rows and the offsets of their columns.
class ExportedTable {
 public:
  ExportedTable(void* library, const char* name)
      : library_(library), name_(std::string("gHotSpotVM") + name) {}

  uint64_t column(const char* name) const { return exported(std::string("Entry") + name + "Offset"); }

  // The row whose `key` column is null ends the table.
  template <class Visit>
  void for_each_row(uint64_t key, const Visit& visit) const {
    const uint64_t stride = exported("EntryArrayStride");
    for (uint64_t row = exported("s"); row != 0 && stride != 0 && load(row + key) != 0; row += stride)
      visit(row, load<const char*>(row + key));
  }

 private:
  uint64_t exported(const std::string& suffix) const {
    const auto* value = static_cast<const uint64_t*>(dlsym(library_, (name_ + suffix).c_str()));
    return value != nullptr ? *value : 0;
  }

  void* library_;
  std::string name_;
};

}  // namespace

VmStructs::VmStructs(void* library) {
  const ExportedTable fields(library, "Struct");
  fields.for_each_row(
      fields.column("FieldName"),
      [this, type = fields.column("TypeName"), is_static = fields.column("IsStatic"),
       offset = fields.column("Offset"), address = fields.column("Address")](uint64_t row, const char* name) {
        entries_.push_back({load<const char*>(row + type), name,
                            load(row + (load<int32_t>(row + is_static) != 0 ? address : offset))});
      });
  const ExportedTable types(library, "Type");
  types.for_each_row(types.column("TypeName"),
                     [this, size = types.column("Size")](uint64_t row, const char* name) {
                       entries_.push_back({{}, name, load(row + size)});
                     });
  const ExportedTable constants(library, "IntConstant");
  constants.for_each_row(constants.column("Name"),
                         [this, value = constants.column("Value")](uint64_t row, const char* name) {
                           entries_.push_back({{}, name, load<uint32_t>(row + value)});
                         });
}

std::optional<uint64_t> VmStructs::find(std::string_view name) const {
  for (const Entry& entry : entries_) {
    const size_t size = entry.scope.empty() ? entry.name.size() : entry.scope.size() + 2 + entry.name.size();
    if (name.size() == size && name.starts_with(entry.scope) && name.ends_with(entry.name))
      return entry.value;
  }
  return std::nullopt;
}

uint64_t VmStructs::require(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto value = find(name)) return *value;
  }
  if (missing_.empty()) missing_ = *names.begin();
  return 0;
}

bool* VmStructs::option(std::string_view name) const {
  const auto options = find("JVMFlag::flags");
  const auto count = find("JVMFlag::numFlags");
  const auto size = find("JVMFlag");
  const auto name_offset = find("JVMFlag::_name");
  const auto value_offset = find("JVMFlag::_addr");
  if (!options || !count || !size || !name_offset || !value_offset) return nullptr;
  for (uint64_t i = 0; i < load(*count); ++i) {
    const uint64_t row = load(*options) + i * *size;
    const char* own_name = load<const char*>(row + *name_offset);
    if (own_name != nullptr && own_name == name) return load<bool*>(row + *value_offset);
  }
  return nullptr;
}

bool VmStructs::is_on(std::string_view name) const {
  const bool* value = option(name);
  return value != nullptr && *value;
}

}  // namespace jitscope::jvm
