#pragma once

// The loaded binary that holds the VM, for what must be found without symbols.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace jitscope::dart {

class VmImage {
 public:
  VmImage();

  // The segment that has the VM's functions.
  std::span<uint8_t> code() const { return code_; }

  // Where the binary has these bytes among its constants, or null.
  const char* find_constant(std::string_view bytes) const;

  // Entry `index` of a table of strings. Null unless both the entry and its string are in the binary.
  const char* string_in_table(uint64_t table, size_t index) const;

 private:
  bool contains(uint64_t address) const;

  std::vector<std::span<uint8_t>> segments_;
  std::span<uint8_t> code_;
};

}  // namespace jitscope::dart
