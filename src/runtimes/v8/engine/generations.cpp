#include "v8/engine/generations.h"

namespace jitscope::v8 {
namespace {

constexpr uint64_t kHeapPageSize = 256 << 10;
constexpr uint64_t kYoungPageFlags = 0x18;

size_t page_flags_offset = 0;

bool has_young_flags(uint64_t address, size_t offset) {
  const uint64_t flags = (address & ~(kHeapPageSize - 1)) + offset;
  return (*reinterpret_cast<const uint64_t*>(flags) & kYoungPageFlags) != 0;
}

}  // namespace

// A new array is young and its map is not. The flags are a page's first word or its second.
bool find_page_flags(Object array) {
  for (const size_t offset : {0, 8}) {
    if (!has_young_flags(array.address(), offset) || has_young_flags(array.field(0).address(), offset))
      continue;
    page_flags_offset = offset;
    return true;
  }
  return false;
}

bool is_young(uint64_t address) { return has_young_flags(address, page_flags_offset); }

}  // namespace jitscope::v8
