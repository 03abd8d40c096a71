// Reports fill arrays of hundreds of megabytes, where faults of small pages can be a quarter of the time.
// Many systems give huge pages only to those who ask, so the program's allocator does.

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#include "arch/machine.h"

void* operator new(size_t size) {
  constexpr size_t kLarge = 8 << 20;
  void* memory = std::malloc(size > 0 ? size : 1);
  if (memory == nullptr) throw std::bad_alloc();
  if (size >= kLarge) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(memory) % jitscope::page_size();
    madvise(static_cast<char*>(memory) - offset, size + offset, MADV_HUGEPAGE);
  }
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
