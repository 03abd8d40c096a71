#include "mono/trace/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <mono/metadata/profiler.h>
#include <sys/mman.h>

#include <array>
#include <span>

#include "arch/mono_agent/constants.h"
#include "mono/trace/page_table.h"

namespace jitscope::mono {

void replace_import(std::string_view name, uint64_t replacement) {
  dl_find_object object{};
  if (_dl_find_object(reinterpret_cast<void*>(&mono_profiler_create), &object) != 0) return;
  const link_map& mono = *object.dlfo_link_map;
  std::array<uint64_t, DT_NUM> tags{};  // The loader has made their addresses absolute.
  for (const Elf64_Dyn* entry = mono.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag < DT_NUM) tags[entry->d_tag] = entry->d_un.d_val;
  }
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(tags[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(tags[DT_STRTAB]);
  for (const auto& [start, size] : {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    for (const Elf64_Rela& entry :
         std::span(reinterpret_cast<const Elf64_Rela*>(tags[start]), tags[size] / sizeof(Elf64_Rela))) {
      const auto type = ELF64_R_TYPE(entry.r_info);
      if ((type != kJumpSlotRelocation && type != kGlobalDataRelocation) ||
          name != names + symbols[ELF64_R_SYM(entry.r_info)].st_name)
        continue;
      const uint64_t slot = mono.l_addr + entry.r_offset;
      if (mprotect(reinterpret_cast<void*>(page_start(slot)), kPageSize, PROT_READ | PROT_WRITE) == 0)
        *reinterpret_cast<uint64_t*>(slot) = replacement;
    }
  }
}

}  // namespace jitscope::mono
