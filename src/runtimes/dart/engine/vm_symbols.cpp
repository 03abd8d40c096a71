#include "dart/engine/vm_symbols.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "dart/engine/vm.h"

namespace jitscope::dart {
namespace {

std::string executable_path() {
  std::array<char, PATH_MAX> path{};
  return readlink("/proc/self/exe", path.data(), path.size() - 1) > 0 ? path.data() : "";
}

}  // namespace

VmSymbols::VmSymbols() : path_(executable_path() + ".sym"), file_(path_) {
  const auto initialize = reinterpret_cast<uint64_t>(vm().initialize);
  const std::string_view bytes = file_.bytes();
  uint32_t count = 0;
  bytes.copy(reinterpret_cast<char*>(&count), sizeof count);
  const size_t names = sizeof count + count * sizeof(Entry);
  Dl_info binary{};
  if (names > bytes.size() || dladdr(reinterpret_cast<void*>(initialize), &binary) == 0) return;
  base_ = reinterpret_cast<uint64_t>(binary.dli_fbase);
  entries_ = {reinterpret_cast<const Entry*>(bytes.data() + sizeof count), count};
  names_ = bytes.substr(names);
  const std::vector<Code> known = find("Dart_Initialize");
  if (known.size() != 1 || reinterpret_cast<uint64_t>(known[0].data()) != initialize) entries_ = {};
}

std::vector<VmSymbols::Code> VmSymbols::find(std::string_view name) const {
  std::vector<Code> found;
  for (const Entry& entry : entries_) {
    const size_t end = entry.name + name.size();
    if (end < names_.size() && names_[end] == '\0' && names_.substr(entry.name, name.size()) == name) {
      const auto* start = reinterpret_cast<const uint8_t*>(base_ + entry.offset);
      // The file lists a constructor twice.
      if (found.empty() || found.back().data() != start) found.emplace_back(start, entry.size);
    }
  }
  return found;
}

bool VmSymbols::call(const std::string& name, uint32_t& result) const {
  uint32_t (*function)() = nullptr;
  if (dart::bind(function, only("dart::" + name).data())) result = function();
  return function != nullptr;
}

}  // namespace jitscope::dart
