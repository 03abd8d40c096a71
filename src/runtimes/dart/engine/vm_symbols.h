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

  // The reason to give when something cannot be found or verified.
  std::string failure() const {
    return empty() ? path_ + " is missing or is from another build"
                   : "this build of Dart failed the self-check";
  }

  // Names have no parameters, so overloads share one.
  std::vector<Code> find(std::string_view name) const;

  // Empty unless just one function has this name.
  Code only(std::string_view name) const {
    const std::vector<Code> found = find(name);
    return found.size() == 1 ? found[0] : Code();
  }

  // These two ask the VM for the id of a class such as "Array", and for the offset of a field such as
  // "Array::length" from the start of its object. They return whether it has told.
  bool find_class(const std::string& name, uint32_t& id) const { return call(name + "::HandleTag", id); }
  bool find_offset(const std::string& field, uint32_t& offset) const {
    return call("compiler::target::" + field + "_offset", offset);
  }

 private:
  bool call(const std::string& name, uint32_t& result) const;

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

inline bool listen(const VmSymbols& symbols, std::string_view name, runtimes::Patch::Listener listener) {
  return runtimes::Patch::listen(const_cast<uint8_t*>(symbols.only(name).data()), listener);
}

}  // namespace jitscope::dart
