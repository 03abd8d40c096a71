#include "v8/hidden_symbols.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "v8/engine.h"

namespace jitscope::v8 {
namespace {

struct Wanted {
  const char* name;
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t name_offset = UINT64_MAX;
};

// Reads in blocks rather than mapping the file, which would add its tables to the program's memory.
class Binary {
 public:
  explicit Binary(const char* path) : file_(path, std::ios::binary) {}

  template <class T>
  std::vector<T> read(uint64_t offset, size_t count) {
    std::vector<T> values(count);
    file_.seekg(static_cast<std::streamoff>(offset));
    file_.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(count * sizeof(T)));
    return file_ ? std::move(values) : std::vector<T>();
  }

  void find_names(const Elf64_Shdr& strings, std::span<Wanted> wanted) {
    constexpr uint64_t kBlock = 64U << 10;
    constexpr uint64_t kOverlap = 128;
    for (uint64_t done = 0; done < strings.sh_size; done += kBlock) {
      const auto block =
          read<char>(strings.sh_offset + done, std::min(kBlock + kOverlap, strings.sh_size - done));
      if (block.empty()) return;
      for (Wanted& symbol : wanted) {
        if (symbol.name_offset != UINT64_MAX) continue;
        const void* found = memmem(block.data(), block.size(), symbol.name, std::strlen(symbol.name) + 1);
        if (found != nullptr) symbol.name_offset = done + (static_cast<const char*>(found) - block.data());
      }
    }
  }

  void find_symbols(const Elf64_Shdr& table, uint64_t bias, std::span<Wanted> wanted) {
    constexpr uint64_t kBlock = 4096;
    const uint64_t count = table.sh_size / sizeof(Elf64_Sym);
    for (uint64_t done = 0; done < count; done += kBlock) {
      const uint64_t offset = table.sh_offset + done * sizeof(Elf64_Sym);
      for (const Elf64_Sym& entry : read<Elf64_Sym>(offset, std::min(kBlock, count - done))) {
        for (Wanted& symbol : wanted) {
          if (entry.st_name != symbol.name_offset || entry.st_shndx == SHN_UNDEF) continue;
          symbol.address = bias + entry.st_value;
          symbol.size = entry.st_size;
        }
      }
    }
  }

 private:
  std::ifstream file_;
};

bool find_exported(Wanted& symbol) {
  void* address = dlsym(RTLD_DEFAULT, symbol.name);
  Dl_info info{};
  void* entry = nullptr;
  if (address == nullptr || dladdr1(address, &info, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr)
    return false;
  symbol.address = reinterpret_cast<uint64_t>(address);
  symbol.size = static_cast<const Elf64_Sym*>(entry)->st_size;
  return true;
}

void find_in_symbol_table(std::span<Wanted> wanted) {
  Dl_info info{};
  void* link = nullptr;
  if (dladdr1(reinterpret_cast<void*>(engine().current_isolate), &info, &link, RTLD_DL_LINKMAP) == 0) return;
  const auto& object = *static_cast<const link_map*>(link);
  Binary binary(*object.l_name != '\0' ? object.l_name : "/proc/self/exe");

  // The file may have been replaced since it was loaded. The headers and the build id come first in it.
  constexpr size_t kIdentifyingBytes = 1024;
  const auto start = binary.read<char>(0, kIdentifyingBytes);
  if (start.empty() || std::memcmp(start.data(), info.dli_fbase, start.size()) != 0) return;
  const auto& header = *static_cast<const Elf64_Ehdr*>(info.dli_fbase);
  const auto sections = binary.read<Elf64_Shdr>(header.e_shoff, header.e_shnum);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB || section.sh_link >= sections.size()) continue;
    binary.find_names(sections[section.sh_link], wanted);
    binary.find_symbols(section, object.l_addr, wanted);
  }
}

HiddenSymbols find_hidden_symbols() {
  std::array<Wanted, 3> wanted = {{{"_ZN2v88internal24DeoptimizeReasonToStringENS0_16DeoptimizeReasonE"},
                                   {"_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE"},
                                   {"_ZN2v88internal8v8_flagsE"}}};
  if (!std::all_of(wanted.begin(), wanted.end(), find_exported)) find_in_symbol_table(wanted);
  return {reinterpret_cast<const char* (*)(uint32_t)>(wanted[0].address),
          {reinterpret_cast<const uint8_t*>(wanted[1].address), wanted[1].size},
          {reinterpret_cast<uint8_t*>(wanted[2].address), wanted[2].size}};
}

}  // namespace

const HiddenSymbols& hidden_symbols() {
  static const HiddenSymbols symbols = find_hidden_symbols();
  return symbols;
}

}  // namespace jitscope::v8
