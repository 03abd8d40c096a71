#include "arch/common/prologue.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <vector>

#include "arch/common/direct_calls.h"

namespace jitscope::runtimes {
namespace {

constexpr uint8_t kRexW = 0x48;
constexpr uint8_t kRexR = 0x04;
constexpr uint8_t kLoad = 0x8b;
constexpr uint8_t kLoadAddress = 0x8d;

// Whether the operand that starts with this ModRM byte is relative to the instruction.
bool is_relative(uint8_t modrm) { return (modrm & 0xc7) == 0x05; }

// Of the ModRM byte, the SIB byte and the displacement.
size_t operand_size(const uint8_t* operand) {
  const unsigned mode = operand[0] >> 6;
  const bool has_sib = mode != 3 && (operand[0] & 7) == 4;
  const bool has_no_base = mode == 0 && (operand[has_sib ? 1 : 0] & 7) == 5;
  return 1 + (has_sib ? 1 : 0) + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

// 0 for an instruction that is unknown, or that depends on its address.
size_t movable_size_at(const uint8_t* start) {
  constexpr std::string_view kEndBranch = "\xf3\x0f\x1e\xfa";
  if (std::memcmp(start, kEndBranch.data(), kEndBranch.size()) == 0) return kEndBranch.size();
  const uint8_t* at = start;
  const bool is_narrow = *at == 0x66;
  if (is_narrow || *at == 0x64) ++at;  // The other prefix is fs:, for the stack protector.
  const bool is_wide = (*at & 0xf8) == kRexW;
  if ((*at & 0xf0) == 0x40) ++at;
  const uint8_t opcode = *at++;
  const auto with_operand = [&](const uint8_t* operand, size_t immediate) -> size_t {
    return is_relative(*operand) ? 0 : operand - start + operand_size(operand) + immediate;
  };
  // movups, movaps, movq, xorps and pxor.
  if (opcode == 0x0f)
    return std::string_view("\x10\x11\x28\x29\x6e\x57\xef").find(static_cast<char>(*at)) !=
                   std::string_view::npos
               ? with_operand(at + 1, 0)
               : 0;
  if (is_narrow) return 0;
  if ((opcode & 0xf8) == 0x50) return at - start;                      // push
  if (opcode == 0x6a) return at - start + 1;                           // push of a small constant
  if ((opcode & 0xf8) == 0xb8) return at - start + (is_wide ? 8 : 4);  // mov of a constant
  switch (opcode) {
    case 0x31:  // xor
    case 0x85:  // test
    case 0x89:  // mov
    case kLoad:
    case kLoadAddress: return with_operand(at, 0);
    case 0x80:                              // cmp of a byte, and its like
    case 0x83: return with_operand(at, 1);  // sub and its like
    case 0x81: return with_operand(at, 4);
    default: return 0;
  }
}

// Rewrites `lea` or `mov REGISTER, [rip + distance]` to use the absolute address. Returns its size, or 0.
size_t append_absolute(const uint8_t* start, std::string& code) {
  constexpr size_t kSize = 7;
  if ((start[0] & ~kRexR) != kRexW || (start[1] != kLoad && start[1] != kLoadAddress) ||
      !is_relative(start[2]))
    return 0;
  int32_t distance = 0;
  std::memcpy(&distance, start + 3, sizeof distance);
  const uint64_t address = reinterpret_cast<uint64_t>(start) + kSize + distance;
  const bool is_high = (start[0] & kRexR) != 0;
  const unsigned number = start[2] >> 3 & 7;
  const auto append = [&](std::initializer_list<unsigned> bytes) { code.append(bytes.begin(), bytes.end()); };
  append({is_high ? 0x49U : kRexW, 0xb8 + number});  // mov REGISTER, address
  code.append(reinterpret_cast<const char*>(&address), sizeof address);
  // mov REGISTER, [REGISTER + 0], in the form that every register has.
  if (start[1] == kLoad) append({is_high ? 0x4dU : kRexW, kLoad, 0x44 | number << 3, 0x20 | number, 0});
  return kSize;
}

// Copies a return or the padding behind it, or rewrites a direct jump or call to use the absolute address.
// Returns its size, or 0.
size_t append_branch(const uint8_t* start, std::string& code, std::vector<uint64_t>& targets) {
  const size_t prefixes =
      std::string_view(reinterpret_cast<const char*>(start), 8).find_first_not_of("\x66\x2e");
  const bool is_long_nop =
      prefixes != std::string_view::npos && start[prefixes] == 0x0f && start[prefixes + 1] == 0x1f;
  if (is_long_nop || start[0] == 0xc3 || start[0] == 0x90 || start[0] == 0xcc) {
    const size_t size = is_long_nop ? prefixes + 2 + operand_size(start + prefixes + 2) : 1;
    code.append(start, start + size);
    return size;
  }
  if (start[0] == 0xff && start[1] == 0x25) {
    // jmp [rip + distance], through an entry that the loader has filled.
    constexpr size_t kSize = 6;
    code += jump_to(*reinterpret_cast<const uint64_t*>(target_of(start, kSize)));
    return kSize;
  }
  if (start[0] == kCallOpcode) {
    // push [rip + 14], which is just behind the jump. So the callee returns into the function itself.
    const auto back = targets.emplace_back(reinterpret_cast<uint64_t>(start + kCallSize));
    code += std::string("\xff\x35\x0e\0\0\0", 6) + jump_to(target_of(start, kCallSize));
    code.append(reinterpret_cast<const char*>(&back), sizeof back);
    return kCallSize;
  }
  const bool is_short_test = start[0] >> 4 == 7;
  const bool is_long_test = start[0] == 0x0f && start[1] >> 4 == 8;
  const size_t size = is_short_test || start[0] == 0xeb ? 2 : is_long_test ? 6 : start[0] == 0xe9 ? 5 : 0;
  if (size == 0) return 0;
  targets.push_back(size == 2 ? reinterpret_cast<uint64_t>(start + size + static_cast<int8_t>(start[1]))
                              : target_of(start, size));
  const std::string jump = jump_to(targets.back());
  // The opposite condition skips the jump.
  if (is_short_test || is_long_test)
    code +=
        {static_cast<char>(0x70 | ((start[is_long_test ? 1 : 0] & 15) ^ 1)), static_cast<char>(jump.size())};
  code += jump;
  return size;
}

}  // namespace

std::string jump_to(uint64_t target) {
  // jmp [rip]
  return std::string("\xff\x25\0\0\0\0", 6).append(reinterpret_cast<const char*>(&target), sizeof target);
}

std::optional<MovedPrologue> move_prologue(const uint8_t* function, size_t least, bool moves_branches) {
  MovedPrologue moved;
  std::vector<uint64_t> targets;
  while (moved.original_size < least) {
    const uint8_t* next = function + moved.original_size;
    size_t size = movable_size_at(next);
    moved.code.append(next, next + size);
    if (size == 0) size = append_absolute(next, moved.code);
    if (size == 0 && moves_branches) size = append_branch(next, moved.code, targets);
    if (size == 0) return std::nullopt;
    moved.original_size += size;
  }
  const auto is_inside = [&](uint64_t target) {
    return target - reinterpret_cast<uint64_t>(function) < least;
  };
  if (std::ranges::any_of(targets, is_inside)) return std::nullopt;
  return moved;
}

}  // namespace jitscope::runtimes
