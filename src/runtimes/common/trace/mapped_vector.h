#pragma once

// A vector that takes its memory from mmap, so that it can grow while another thread is stopped inside
// malloc.

#include <sys/mman.h>

#include <new>
#include <vector>

namespace jitscope::runtimes {

// NOLINTBEGIN(readability-identifier-naming): the standard's names.
template <class T>
struct MappingAllocator {
  using value_type = T;

  MappingAllocator() = default;
  template <class Other>
  explicit MappingAllocator(const MappingAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) {
    void* memory =
        mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t count) { munmap(memory, count * sizeof(T)); }

  bool operator==(const MappingAllocator& /*other*/) const { return true; }
};
// NOLINTEND(readability-identifier-naming)

template <class T>
using MappedVector = std::vector<T, MappingAllocator<T>>;

}  // namespace jitscope::runtimes
