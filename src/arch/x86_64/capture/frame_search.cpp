#include "capture/unwind/frame_search.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "arch/machine.h"
#include "capture/calls/thunks.h"

namespace jitscope::capture {
namespace {

using namespace std::string_view_literals;

// `mov rbp, rsp` and `mov rsp, rbp` each have two encodings.
constexpr std::array kPrologues = {"\x55\x48\x89\xe5"sv, "\x55\x48\x8b\xec"sv};
constexpr std::array kEpilogues = {"\x48\x89\xec\x5d"sv, "\x48\x8b\xe5\x5d"sv};

// Empty if the range is not readable.
template <size_t Size>
std::string_view read_code(uint64_t address, std::array<char, Size>& buffer, elf::Memory& memory,
                           size_t size = Size) {
  return memory.read(address, buffer.data(), size) ? std::string_view(buffer.data(), size) : ""sv;
}

bool contains_any(std::string_view code, const std::array<std::string_view, 2>& patterns) {
  return code.find(patterns[0]) != std::string_view::npos || code.find(patterns[1]) != std::string_view::npos;
}

// The length of `call r/m64`, from its ModRM byte.
size_t indirect_call_size(uint8_t modrm) {
  const unsigned mode = modrm >> 6;
  const unsigned base = modrm & 7;
  if (mode == 3) return 2;
  const size_t displacement = mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
  return 2 + (base == 4 ? 1 : 0) + displacement;
}

bool holds_return_address(uint64_t slot, elf::Memory& memory) {
  const auto value = memory.word(slot);
  return value && is_return_address(*value, memory);
}

// What the prologue subtracts from the stack pointer; with stack probes it does so a page at a time.
uint64_t size_of_locals(std::string_view prologue) {
  uint64_t total = 0;
  for (size_t i = 0; i + 4 <= prologue.size(); ++i) {
    const std::string_view rest = prologue.substr(i);
    if (rest.starts_with("\x48\x83\xec")) return total + std::max<int8_t>(static_cast<int8_t>(rest[3]), 0);
    if (rest.starts_with("\x48\x81\xec") && rest.size() >= 7) {
      uint32_t size = 0;
      std::memcpy(&size, rest.data() + 3, sizeof size);
      total += size;
      if (size != kMinPageSize) break;
    }
  }
  return total;
}

std::optional<uint64_t> return_slot_outside_frame(uint64_t pc, uint64_t sp, elf::Memory& memory) {
  // Engines put a few checks before the prologue, and argument clean-up after the epilogue.
  constexpr size_t kBefore = 16;
  constexpr size_t kAfter = 40;
  std::array<char, kBefore + kAfter> buffer{};
  const std::string_view code = read_code(pc - kBefore, buffer, memory);
  if (code.empty()) return std::nullopt;

  if (contains_any(code.substr(kBefore - 1, 4), kPrologues)) return sp + kWord;  // Just after `push rbp`.
  const bool at_return = code[kBefore] == '\xc3' || code[kBefore] == '\xc2';
  const bool outside = at_return || contains_any(code.substr(kBefore), kPrologues) ||
                       contains_any(code.substr(0, kBefore), kEpilogues);
  return outside && holds_return_address(sp, memory) ? std::optional(sp) : std::nullopt;
}

std::optional<uint64_t> return_slot_of_frameless(uint64_t sp, uint64_t fp, elf::Memory& memory) {
  constexpr uint64_t kMaxPushed = 16 * kWord;
  for (uint64_t slot = sp; slot < std::min(fp, sp + kMaxPushed); slot += kWord) {
    if (holds_return_address(slot, memory)) return slot;
  }
  return std::nullopt;
}

// Whether interrupted code has just freed its frame and is about to return or jump. `uses_fp` says whether
// the frame was addressed from the frame pointer.
bool has_freed_frame(uint64_t pc, bool uses_fp, elf::Memory& memory) {
  constexpr size_t kBefore = 7;
  std::array<char, kBefore + 3> buffer{};
  const std::string_view code = read_code(pc - kBefore, buffer, memory);
  if (code.empty()) return false;
  const std::string_view next = code.substr(kBefore + (code[kBefore] == '\x48' ? 1 : 0));
  if (code[kBefore] == '\xc3') return true;
  const bool jumps = next[0] == '\xe9' || (next[0] == '\xff' && (next[1] >> 3 & 7) == 4);
  return jumps &&
         (uses_fp ? code[kBefore - 1] == '\xc9'
                  : code.starts_with("\x48\x81\xc4") || code.substr(kBefore - 4).starts_with("\x48\x83\xc4"));
}

bool step_from_slot(std::optional<uint64_t> slot, elf::Registers& registers, elf::Memory& memory) {
  const auto pc = slot ? memory.word(*slot) : std::nullopt;
  if (pc) registers.step(*pc, *slot + kWord, registers.value(elf::kFp));
  return pc.has_value();
}

}  // namespace

bool is_return_address(uint64_t address, elf::Memory& memory) {
  if (is_thunk(address)) return true;
  std::array<uint8_t, 7> code{};
  if (address < kMinPageSize || address >> 47 != 0) return false;
  if (!memory.read(address - code.size(), code.data(), code.size())) return false;
  if (code[code.size() - 5] == 0xe8) return true;
  for (size_t size = 2; size <= code.size(); ++size) {
    const uint8_t modrm = code[code.size() - size + 1];
    const bool is_call = code[code.size() - size] == 0xff && (modrm >> 3 & 7) == 2;
    if (is_call && indirect_call_size(modrm) == size) return true;
  }
  return false;
}

std::optional<uint64_t> recover_frame_pointer(uint64_t pc, uint64_t sp, const elf::UnwindRule& rule,
                                              elf::Memory& memory) {
  // Locals can hold the return addresses of earlier calls, so the search starts above them.
  uint64_t lowest = sp;
  if (rule.found) {
    std::array<char, 96> buffer{};
    const size_t size = std::min<uint64_t>(buffer.size(), pc - rule.function_start);
    lowest += size_of_locals(read_code(rule.function_start, buffer, memory, size));
    lowest += std::max<uint64_t>(rule.saved_size, 2 * kWord) - 2 * kWord;
  }
  constexpr uint64_t kMaxDistance = 16 * kMinPageSize;
  for (uint64_t fp = lowest; fp < lowest + kMaxDistance; fp += kWord) {
    const auto value = memory.word(fp + kWord);
    if (!value) break;
    if (is_return_address(*value, memory)) return fp;
  }
  return std::nullopt;
}

bool may_return_to(uint64_t thunk, uint64_t slot, uint64_t /*sp*/, elf::Memory& memory) {
  return memory.word(slot) == thunk;
}

bool step_outside_frame(elf::Registers& registers, elf::Memory& memory) {
  return step_from_slot(return_slot_outside_frame(registers[elf::kPc], registers[elf::kSp], memory),
                        registers, memory);
}

bool step_from_frameless(uint64_t limit, elf::Registers& registers, elf::Memory& memory) {
  return step_from_slot(return_slot_of_frameless(registers[elf::kSp], limit, memory), registers, memory);
}

// A function that has called the entry stub has done nothing else yet, so its return address is on top.
bool step_from_entry(elf::Registers& registers, elf::Memory& memory) {
  return step_from_slot(registers[elf::kSp], registers, memory);
}

bool step_by_frame_rule(jitscope_frame_rule rule, bool interrupted, elf::Registers& registers,
                        elf::Memory& memory) {
  if (interrupted && has_freed_frame(registers[elf::kPc], rule.uses_fp != 0, memory)) rule = {};
  const auto slot = registers.value(rule.uses_fp != 0 ? elf::kFp : elf::kSp, rule.return_address);
  const auto pc = slot && *slot >= registers[elf::kSp] ? memory.word(*slot) : std::nullopt;
  if (!pc) return false;
  registers.step(*pc, *slot + kWord,
                 rule.saved_fp != 0 ? memory.word(*slot - rule.saved_fp) : registers.value(elf::kFp));
  return true;
}

}  // namespace jitscope::capture
