#include "dart/allocations/heap_layout.h"

#include "arch/dart/code_pattern.h"

namespace jitscope::dart {

std::optional<HeapLayout> find_heap_layout(const VmSymbols& symbols) {
  const auto read = [&](uint32_t& result, std::string_view function, std::string_view pattern) {
    return find_operand(symbols, function, pattern, result);
  };
  constexpr std::string_view kNewBuffer = "dart::Scavenger::TryAllocateNewTLAB";
  HeapLayout found{};
  uint32_t top_in_use = 0;
  uint32_t limit_in_use = 0;
  const bool is_found =
      symbols.find_offset("Thread::top", found.top) && symbols.find_offset("Thread::end", found.limit) &&
      // mov rax, [rsi + BUFFER_END]; mov rdx, [rsi + TOP]; and later cmp [rsi + LIMIT], rax
      read(found.buffer_end, kNewBuffer, "48 8b 86 ## ## ## ## 48 8b 56") &&
      read(top_in_use, kNewBuffer, "48 8b 86 ?? ?? ?? ?? 48 8b 56 ##") && top_in_use == found.top &&
      read(limit_in_use, kNewBuffer, "48 39 46 ##") && limit_in_use == found.limit &&
      // cmp qword [REGISTER + CHOSEN_SIZE], -1
      read(found.chosen_size, "dart::Object::Allocate", "4? 83 b? ## ## 00 00 ff") &&
      // mov edx, SAMPLES_TABLE; mov rcx, rax; call Heap::SetWeakEntry
      read(found.samples_table, "dart::Object::Allocate", "ba ## 00 00 00 48 89 c1 e8") &&
      // lea rcx, [rdi + OLD_TABLES]; add rdi, YOUNG_TABLES; cmp eax, the tag of a young object
      read(found.old_tables, "dart::Heap::SetWeakEntry", "48 8d 8f ## ## ## ## 48 81 c7") &&
      read(found.young_tables, "dart::Heap::SetWeakEntry", "48 81 c7 ## ## ## ## 83 f8 09") &&
      // cmp dword [REGISTER + FORCES_GROWTH], 0
      read(found.forces_growth, "dart::Heap::AllocateNew", "41 83 b? ## ## 00 00 00");
  return is_found ? std::optional(found) : std::nullopt;
}

}  // namespace jitscope::dart
