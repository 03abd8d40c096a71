#include "capture/allocations/unseen_allocator.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/descriptor.h"

namespace jitscope::capture {
namespace {

struct KnownAllocator {
  std::string_view symbol;
  const char* name;
};

constexpr std::array kKnownAllocators = {KnownAllocator{"je_malloc", "jemalloc"},
                                         KnownAllocator{"_rjem_malloc", "jemalloc"},
                                         KnownAllocator{"mallocx", "jemalloc"},
                                         KnownAllocator{"tc_malloc", "tcmalloc"},
                                         KnownAllocator{"TCMallocInternalMalloc", "tcmalloc"},
                                         KnownAllocator{"mi_malloc", "mimalloc"},
                                         KnownAllocator{"mi_malloc_aligned", "mimalloc"},
                                         KnownAllocator{"malloc", "a malloc of its own"}};

// Null for the stub that an executable has for an imported function whose address it takes.
const void* binary_of(const void* address) {
  Dl_info info{};
  void* symbol = nullptr;
  if (dladdr1(address, &info, &symbol, RTLD_DL_SYMENT) == 0) return nullptr;
  return symbol == nullptr || static_cast<const ElfW(Sym)*>(symbol)->st_shndx != SHN_UNDEF ? info.dli_fbase
                                                                                           : nullptr;
}

// Reads the executable through a small buffer, so that its symbols do not add to the resident size.
class ExecutableSymbols {
 public:
  // Returns the first of kKnownAllocators that the symbol table defines, or null.
  const char* find_allocator() const {
    ElfW(Ehdr) header{};
    if (!read(&header, sizeof header, 0)) return nullptr;
    std::vector<ElfW(Shdr)> sections(header.e_shnum);
    if (!read(sections.data(), sections.size() * sizeof(ElfW(Shdr)), header.e_shoff)) return nullptr;
    for (const auto& section : sections) {
      if (section.sh_type == SHT_SYMTAB && section.sh_link < sections.size())
        return find_defined(section, find_names(sections[section.sh_link]));
    }
    return nullptr;
  }

 private:
  static constexpr size_t kPiece = 60U << 10;
  using Names = std::vector<std::pair<uint64_t, const char*>>;  // An offset, and the allocator's name.

  bool read(void* out, size_t size, uint64_t offset) const {
    return pread(file_.get(), out, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
  }

  Names find_names(const ElfW(Shdr) & strings) const {
    constexpr size_t kOverlap = 32;  // More than the longest name.
    Names names;
    std::string piece;
    for (uint64_t start = 0; start < strings.sh_size; start += kPiece) {
      piece.resize(std::min(kPiece + kOverlap, strings.sh_size - start));
      if (!read(piece.data(), piece.size(), strings.sh_offset + start)) break;
      constexpr std::string_view kInAll = "lloc";
      for (size_t at = 0; (at = piece.find(kInAll, at)) != std::string::npos; ++at) {
        // The linker lets a name share the end of a longer one.
        const size_t end = piece.find('\0', at);
        if (end == std::string::npos) break;
        for (const KnownAllocator& known : kKnownAllocators) {
          if (std::string_view(piece).substr(0, end).ends_with(known.symbol))
            names.emplace_back(start + end - known.symbol.size(), known.name);
        }
      }
    }
    std::sort(names.begin(), names.end());
    return names;
  }

  const char* find_defined(const ElfW(Shdr) & table, const Names& names) const {
    std::vector<ElfW(Sym)> symbols;
    static_assert(kPiece % sizeof(ElfW(Sym)) == 0);
    for (uint64_t start = 0; start < table.sh_size && !names.empty(); start += kPiece) {
      symbols.resize(std::min(kPiece, table.sh_size - start) / sizeof(ElfW(Sym)));
      if (!read(symbols.data(), symbols.size() * sizeof(ElfW(Sym)), table.sh_offset + start)) break;
      for (const auto& symbol : symbols) {
        const auto found = std::ranges::lower_bound(names, symbol.st_name, {}, &Names::value_type::first);
        if (found != names.end() && found->first == symbol.st_name && symbol.st_shndx != SHN_UNDEF)
          return found->second;
      }
    }
    return nullptr;
  }

  Descriptor file_{open("/proc/self/exe", O_RDONLY | O_CLOEXEC)};
};

// One that also provides malloc is behind the wrappers.
const char* find_exported_allocator(const MallocLink& link) {
  const char* name = nullptr;
  for (const KnownAllocator& known : kKnownAllocators) {
    const void* binary = binary_of(dlsym(RTLD_DEFAULT, known.symbol.data()));
    if (binary != nullptr && binary != binary_of(link.next_malloc) && binary != binary_of(&link))
      name = known.name;
  }
  return name;
}

}  // namespace

UnseenAllocator find_unseen_allocator(const MallocLink* link) {
  const std::string program = program_invocation_short_name;
  const std::string lead = "the native allocations of " + program + " are not recorded: ";
  if (link == nullptr) return {lead + "the malloc wrappers were not loaded", true};
  // LeakSanitizer tells the loader's blocks by the caller of malloc, which would be a wrapper.
  if (dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size") != nullptr)
    return {lead + "it uses a sanitizer's allocator", true};
  const char* exported = find_exported_allocator(*link);
  if (const void* first = binary_of(dlsym(RTLD_DEFAULT, "malloc"));
      first != nullptr && first != binary_of(link))
    return {lead + "it has an allocator built in, which replaces malloc", true};
  const char* name = exported != nullptr ? exported : ExecutableSymbols().find_allocator();
  if (name == nullptr) return {};
  return {program + " has " + name +
          " built in; what it allocates there is not recorded, and is not checked for leaks"};
}

}  // namespace jitscope::capture
