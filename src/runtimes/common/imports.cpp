#include "common/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <span>

#include "arch/common/relocations.h"
#include "arch/machine.h"

namespace jitscope::runtimes {
namespace {

// The loader makes the whole pages of one segment read-only, once it has filled them.
bool is_read_only(uint64_t page) {
  const auto has_page = [](dl_phdr_info* binary, size_t /*size*/, void* wanted) {
    const uint64_t end = *static_cast<uint64_t*>(wanted) + page_size();
    return std::ranges::any_of(std::span(binary->dlpi_phdr, binary->dlpi_phnum),
                               [&](const Elf64_Phdr& segment) {
                                 const uint64_t first = binary->dlpi_addr + segment.p_vaddr;
                                 return segment.p_type == PT_GNU_RELRO && end > first &&
                                        end <= first + segment.p_memsz;
                               })
               ? 1
               : 0;
  };
  return dl_iterate_phdr(has_page, &page) != 0;
}

void write_slot(uint64_t slot, uint64_t value) {
  const uint64_t page = slot - slot % page_size();
  if (mprotect(reinterpret_cast<void*>(page), page_size(), PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(reinterpret_cast<uint64_t*>(slot), value, __ATOMIC_RELEASE);
  if (is_read_only(page)) mprotect(reinterpret_cast<void*>(page), page_size(), PROT_READ);
}

}  // namespace

void replace_import(const void* inside, std::string_view name, uint64_t replacement) {
  dl_find_object object{};
  if (_dl_find_object(const_cast<void*>(inside), &object) != 0) return;
  const link_map& binary = *object.dlfo_link_map;
  std::array<uint64_t, DT_NUM> tags{};  // The loader has made their addresses absolute.
  for (const Elf64_Dyn* entry = binary.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag < DT_NUM) tags[entry->d_tag] = entry->d_un.d_val;
  }
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(tags[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(tags[DT_STRTAB]);
  for (const auto& [start, size] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    for (const Elf64_Rela& entry :
         std::span(reinterpret_cast<const Elf64_Rela*>(tags[start]), tags[size] / sizeof(Elf64_Rela))) {
      const auto type = ELF64_R_TYPE(entry.r_info);
      if ((type == kJumpSlotRelocation || type == kGlobalDataRelocation) &&
          name == names + symbols[ELF64_R_SYM(entry.r_info)].st_name)
        write_slot(binary.l_addr + entry.r_offset, replacement);
    }
  }
}

}  // namespace jitscope::runtimes
