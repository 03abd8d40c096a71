#include "dart/allocations/heap_layout.h"

#include <algorithm>
#include <array>
#include <string>

namespace jitscope::dart {
namespace {

constexpr std::array kHeapLayouts = {HeapLayout{"3.12.", 0x58, 0x60, 0x8b0, 0xe68, 0x928, 0x4c0, 0x4e8, 4}};

std::string with_offset(std::string_view opcode, uint32_t offset, size_t size) {
  return std::string(opcode).append(reinterpret_cast<const char*>(&offset), size);
}

}  // namespace

const HeapLayout* heap_layout_for(std::string_view version) {
  const auto* layout = std::find_if(kHeapLayouts.begin(), kHeapLayouts.end(), [&](const HeapLayout& known) {
    return version.starts_with(known.version);
  });
  return layout != kHeapLayouts.end() ? layout : nullptr;
}

bool vm_has_layout(const VmSymbols& symbols, const HeapLayout& layout) {
  const auto has = [&](std::string_view function, const std::string& code) {
    const auto overloads = symbols.find(function);
    return std::any_of(overloads.begin(), overloads.end(), [&](VmSymbols::Code overload) {
      return bytes_of(overload).find(code) != std::string_view::npos;
    });
  };
  return has("dart::Scavenger::TryAllocateNewTLAB", with_offset("\x48\x8b\x86", layout.buffer_end, 4) +
                                                        with_offset("\x48\x8b\x56", layout.top, 1)) &&
         has("dart::Scavenger::TryAllocateNewTLAB", with_offset("\x48\x39\x46", layout.limit, 1)) &&
         has("dart::Object::Allocate", with_offset("\x48\x83\xbb", layout.chosen_size, 4) + '\xff') &&
         has("dart::Object::Allocate", with_offset("\x4c\x89\xe6\xba", layout.samples_table, 4)) &&
         has("dart::Heap::SetWeakEntry", with_offset("\x48\x81\xc7", layout.young_tables, 4)) &&
         has("dart::Heap::SetWeakEntry", with_offset("\x48\x8d\x8f", layout.old_tables, 4)) &&
         has("dart::Heap::AllocateNew", with_offset("\x41\x83\xbe", layout.forces_growth, 4) + '\0');
}

}  // namespace jitscope::dart
