#include "common/symbol_table.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <algorithm>
#include <bitset>
#include <cstring>
#include <fstream>
#include <span>

namespace jitscope::runtimes {
namespace {

using KindOf = std::function<std::optional<size_t>(std::string_view)>;

struct Name {
  uint64_t offset;
  size_t kind;
};

// Reads in blocks rather than mapping the file, which would add its tables to the program's memory.
class Binary {
 public:
  explicit Binary(const char* path) : file_(path, std::ios::binary) {}

  // Valid until the next read. Empty on failure.
  template <class T>
  std::span<const T> read(uint64_t offset, size_t count) {
    block_.resize(std::max(block_.size(), count * sizeof(T)));
    file_.seekg(static_cast<std::streamoff>(offset));
    file_.read(block_.data(), static_cast<std::streamsize>(count * sizeof(T)));
    return {reinterpret_cast<const T*>(block_.data()), file_ ? count : 0};
  }

  // In the order of their offsets.
  std::vector<Name> find_names(const Elf64_Shdr& strings, const KindOf& kind_of) {
    constexpr uint64_t kBlock = 64U << 10;
    std::vector<Name> names;
    for (uint64_t done = 0; done < strings.sh_size;) {
      const auto bytes = read<char>(strings.sh_offset + done, std::min(kBlock, strings.sh_size - done));
      const std::string_view block(bytes.data(), bytes.size());
      size_t start = 0;
      for (size_t end = 0; (end = block.find('\0', start)) != std::string_view::npos; start = end + 1) {
        // The linker stores a name only once if it is the end of another. GCC names a file's initialiser so.
        constexpr std::string_view kInitialiser = "_GLOBAL__sub_I_";
        if (block.substr(start).starts_with(kInitialiser)) start += kInitialiser.size();
        if (const auto kind = kind_of(block.substr(start, end - start)))
          names.push_back({done + start, *kind});
      }
      done += start > 0 ? start : kBlock;
    }
    return names;
  }

  std::vector<TableSymbol> find_symbols(const Elf64_Shdr& table, uint64_t bias, std::span<const Name> names) {
    constexpr uint64_t kBlock = 4096;
    // Most symbols are ruled out by this, without a search.
    std::bitset<1U << 16> low_bits;
    for (const Name& name : names) low_bits.set(name.offset % low_bits.size());
    std::vector<TableSymbol> symbols;
    const uint64_t count = names.empty() ? 0 : table.sh_size / sizeof(Elf64_Sym);
    for (uint64_t done = 0; done < count; done += kBlock) {
      const uint64_t offset = table.sh_offset + done * sizeof(Elf64_Sym);
      for (const Elf64_Sym& entry : read<Elf64_Sym>(offset, std::min(kBlock, count - done))) {
        if (!low_bits[entry.st_name % low_bits.size()]) continue;
        const auto name = std::partition_point(names.begin(), names.end(),
                                               [&](const Name& each) { return each.offset < entry.st_name; });
        if (name != names.end() && name->offset == entry.st_name && entry.st_shndx != SHN_UNDEF)
          symbols.push_back({name->kind, bias + entry.st_value, entry.st_size});
      }
    }
    return symbols;
  }

 private:
  std::ifstream file_;
  std::vector<char> block_;
};

}  // namespace

std::vector<TableSymbol> read_symbol_table(const void* inside, const KindOf& kind_of) {
  Dl_info info{};
  void* link = nullptr;
  if (dladdr1(inside, &info, &link, RTLD_DL_LINKMAP) == 0) return {};
  const auto& object = *static_cast<const link_map*>(link);
  Binary binary(*object.l_name != '\0' ? object.l_name : "/proc/self/exe");

  // The file may have been replaced since it was loaded. The headers and the build id come first in it.
  constexpr size_t kIdentifyingBytes = 1024;
  const auto start = binary.read<char>(0, kIdentifyingBytes);
  if (start.empty() || std::memcmp(start.data(), info.dli_fbase, start.size()) != 0) return {};
  const auto& header = *static_cast<const Elf64_Ehdr*>(info.dli_fbase);
  const auto headers = binary.read<Elf64_Shdr>(header.e_shoff, header.e_shnum);
  const std::vector<Elf64_Shdr> sections(headers.begin(), headers.end());
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type == SHT_SYMTAB && section.sh_link < sections.size())
      return binary.find_symbols(section, object.l_addr,
                                 binary.find_names(sections[section.sh_link], kind_of));
  }
  return {};
}

}  // namespace jitscope::runtimes
