#include "symbols/first_segment.h"

#include <gelf.h>

#include <memory>

#include "symbols/program_files.h"

namespace jitscope::symbols {

Address first_segment_address(const std::string& path) {
  elf_version(EV_CURRENT);
  const Descriptor file = open_program_file(path);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ, nullptr), elf_end);
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(elf.get(), i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_LOAD) return segment.p_vaddr;
  }
  return 0;
}

}  // namespace jitscope::symbols
