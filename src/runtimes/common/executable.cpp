#include "common/executable.h"

#include <link.h>

#include <cstring>
#include <span>

namespace jitscope::runtimes {

Executable::Executable() {
  dl_phdr_info program{};
  dl_iterate_phdr(
      [](dl_phdr_info* first, size_t /*size*/, void* out) {
        *static_cast<dl_phdr_info*>(out) = *first;
        return 1;
      },
      &program);
  const std::span headers(program.dlpi_phdr, program.dlpi_phnum);
  const std::string_view file = file_.bytes();
  // The file is another if the user has run the loader as a command.
  if (find_text(file, {reinterpret_cast<const char*>(headers.data()), headers.size_bytes()}) ==
      std::string_view::npos)
    return;
  for (const ElfW(Phdr) & header : headers) {
    if (header.p_type != PT_LOAD || header.p_offset > file.size()) continue;
    const Segment segment{file.substr(header.p_offset, header.p_filesz), program.dlpi_addr + header.p_vaddr};
    if ((header.p_flags & PF_X) != 0) {
      code = segment;
    } else if (constants.bytes.empty()) {
      constants = segment;
    }
  }
}

size_t find_text(std::string_view bytes, std::string_view text, size_t from) {
  const void* found = memmem(bytes.data() + from, bytes.size() - from, text.data(), text.size());
  return found != nullptr ? static_cast<const char*>(found) - bytes.data() : std::string_view::npos;
}

std::string_view version_at(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789."));
}

}  // namespace jitscope::runtimes
