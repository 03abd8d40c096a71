#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/mapped_file.h"
#include "common/patch.h"

namespace jitscope::dart {

// Finds the VM's private functions by name. The VM is stripped, but the SDK ships its symbols beside it, in a
// file such as dartvm.sym.
class VmSymbols {
 public:
  using Code = std::span<const uint8_t>;

  // The table is empty unless the file gives Dart_Initialize the address that it has in this VM.
  VmSymbols();

  bool empty() const { return entries_.empty(); }
  const std::string& path() const { return path_; }

  // Names have no parameters, so overloads share one.
  std::vector<Code> find(std::string_view name) const;

  // Empty unless just one function has this name.
  Code only(std::string_view name) const {
    const std::vector<Code> found = find(name);
    return found.size() == 1 ? found[0] : Code();
  }

 private:
  struct Entry {
    uint32_t offset;
    uint32_t size;
    uint32_t name;
  };

  std::string path_;
  runtimes::MappedFile file_;
  uint64_t base_ = 0;
  std::span<const Entry> entries_;
  std::string_view names_;
};

inline std::string_view bytes_of(VmSymbols::Code code) {
  return {reinterpret_cast<const char*>(code.data()), code.size()};
}

template <class Function>
bool bind(Function& function, const uint8_t* address) {
  function = reinterpret_cast<Function>(const_cast<uint8_t*>(address));
  return address != nullptr;
}

template <class Function>
bool wrap(const VmSymbols& symbols, std::string_view name, Function* replacement, Function*& original) {
  Function* target = nullptr;
  return dart::bind(target, symbols.only(name).data()) &&
         runtimes::Patch::wrap(target, replacement, original);
}

}  // namespace jitscope::dart
