// A patch is one aligned instruction, which a core fetches whole. So each thread runs either the old one or
// the new one, and none has to wait.

#include "common/live_writes.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "arch/a64.h"
#include "common/code_pages.h"

namespace jitscope::runtimes {

bool write_while_running(std::span<const LiveWrite> writes) {
  if (writes.empty()) return true;
  const auto unlock = [](const LiveWrite& write) {
    return protect_code({write.function, kPatchSize}, PROT_WRITE);
  };
  const bool is_writable = std::ranges::all_of(writes, unlock);
  if (is_writable) {
    synchronise_processors(writes.front().function);  // No core may have stale bytes of the veneers.
    for (const LiveWrite& write : writes) {
      __atomic_store_n(reinterpret_cast<a64::Instruction*>(write.function),
                       std::bit_cast<a64::Instruction>(write.bytes), __ATOMIC_SEQ_CST);
      __builtin___clear_cache(reinterpret_cast<char*>(write.function),
                              reinterpret_cast<char*>(write.function + kPatchSize));
    }
    synchronise_processors(writes.front().function);
  }
  for (const LiveWrite& write : writes) protect_code({write.function, kPatchSize}, 0);
  return is_writable;
}

}  // namespace jitscope::runtimes
