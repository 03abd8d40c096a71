#pragma once

// The tables that HotSpot exports for debuggers: the offsets of its fields, the addresses of its globals, the
// sizes of its types and the values of its constants.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jitscope::jvm {

class VmStructs {
 public:
  struct Entry {
    std::string_view scope;  // Only a field has one.
    std::string_view name;
    uint64_t value;
  };

  // `library` is a handle of libjvm. The tables are empty if it is not HotSpot.
  explicit VmStructs(void* library);

  // A name is "Type::field" for an offset or a global's address, "Type" for a size, or that of a constant.
  std::optional<uint64_t> find(std::string_view name) const;

  // The first of several names that a field has had. If there is none, it returns 0 and sets missing().
  uint64_t require(std::initializer_list<std::string_view> names);
  const std::string& missing() const { return missing_; }

  // The variable of a boolean -XX option, or null.
  bool* option(std::string_view name) const;
  bool is_on(std::string_view name) const;

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  std::string missing_;
};

}  // namespace jitscope::jvm
