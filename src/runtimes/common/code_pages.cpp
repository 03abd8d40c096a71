#include "common/code_pages.h"

#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "arch/machine.h"

namespace jitscope::runtimes {

bool protect_code(std::span<uint8_t> code, int protection) {
  // A write ends here. Only some architectures keep their instruction caches up to date by themselves.
  if (protection == 0)
    __builtin___clear_cache(reinterpret_cast<char*>(code.data()),
                            reinterpret_cast<char*>(code.data() + code.size()));
  const uint64_t offset = reinterpret_cast<uint64_t>(code.data()) % page_size();
  return mprotect(code.data() - offset, offset + code.size(), PROT_READ | PROT_EXEC | protection) == 0;
}

bool write_code(uint8_t* place, std::span<const uint8_t> bytes) {
  if (!protect_code({place, bytes.size()}, PROT_WRITE)) return false;
  std::ranges::copy(bytes, place);
  protect_code({place, bytes.size()}, 0);
  return true;
}

// Where a sandbox forbids membarrier, taking a right from a page that is in use interrupts the processors of
// x86-64 as well. Those of arm64 follow a moment later.
void synchronise_processors(uint8_t* code) {
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0 &&
      syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0)
    return;
  protect_code({code, 1}, 0);
  protect_code({code, 1}, PROT_WRITE);
}

uint64_t make_executable(const std::string& code, uint64_t hint) {
  auto* pages = static_cast<uint8_t*>(mmap(reinterpret_cast<void*>(hint), code.size(), PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (pages == MAP_FAILED) return 0;
  std::ranges::copy(code, pages);
  return protect_code({pages, code.size()}, 0) ? reinterpret_cast<uint64_t>(pages) : 0;
}

}  // namespace jitscope::runtimes
