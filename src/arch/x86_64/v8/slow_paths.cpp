#include "v8/allocations/slow_paths.h"

#include <algorithm>
#include <cstring>
#include <optional>

namespace jitscope::v8 {
namespace {

using Code = std::span<const uint8_t>;

constexpr uint8_t kAlways = 16;  // Beside x86's sixteen conditions.
constexpr uint8_t kNotAbove = 6;
constexpr uint8_t kAbove = 7;

struct Jump {
  uint8_t condition;
  uint64_t next;
  uint64_t target;
};

// Only a jump that stays inside the code counts.
template <class Distance>
std::optional<Jump> jump_with(Code code, uint8_t condition, uint64_t operand) {
  Distance distance = 0;
  const uint64_t next = operand + sizeof distance;
  if (next > code.size()) return std::nullopt;
  std::memcpy(&distance, &code[operand], sizeof distance);
  return next + distance < code.size() ? std::optional(Jump{condition, next, next + distance}) : std::nullopt;
}

std::optional<Jump> far_jump_at(Code code, uint64_t at) {
  if (at + 1 >= code.size()) return std::nullopt;
  if (code[at] == 0xe9) return jump_with<int32_t>(code, kAlways, at + 1);
  if (code[at] == 0x0f && code[at + 1] >> 4 == 8) return jump_with<int32_t>(code, code[at + 1] & 15, at + 2);
  return std::nullopt;
}

std::optional<Jump> jump_at(Code code, uint64_t at) {
  if (at < code.size() && code[at] == 0xeb) return jump_with<int8_t>(code, kAlways, at + 1);
  if (at < code.size() && code[at] >> 4 == 7) return jump_with<int8_t>(code, code[at] & 15, at + 1);
  return far_jump_at(code, at);
}

// The end of `cmp [r13 + limit], register`. r13 points into the isolate, which has the allocation limits.
std::optional<uint64_t> end_of_limit_check(Code code, uint64_t at) {
  if (at + 3 > code.size() || (code[at] & 0xfb) != 0x49 || code[at + 1] != 0x39) return std::nullopt;
  const uint8_t operand = code[at + 2] & 0xc7;
  if (operand != 0x45 && operand != 0x85) return std::nullopt;
  return at + (operand == 0x45 ? 4 : 7);
}

// Of `mov [register + offset], value`, where an odd offset shows that the register has a tagged pointer. 0
// for any other instruction. `code` has at least five bytes.
int field_offset_of_store(Code code) {
  const bool is_store = (code[0] & 0xf8) == 0x48 && (code[1] == 0x89 || code[1] == 0xc7) && code[2] >> 6 == 1;
  const bool has_index_byte = (code[2] & 7) == 4;
  const auto offset = static_cast<int8_t>(code[has_index_byte ? 4 : 3]);
  return is_store && (offset & 7) == 7 ? offset : 0;
}

std::optional<uint32_t> first_field_store(Code code, uint64_t from) {
  constexpr uint64_t kReach = 128;
  for (uint64_t at = from; at < from + kReach && at + 5 <= code.size(); ++at) {
    if (field_offset_of_store(code.subspan(at)) != 0) return at;
  }
  return std::nullopt;
}

// The constant of the first `mov register, CONSTANT` from `from` to before `to`, or 0.
uint64_t first_constant_for(Code code, unsigned number, uint64_t from, uint64_t to) {
  uint64_t constant = 0;
  for (uint64_t at = from; at < to && at + 2 + sizeof constant <= code.size(); ++at) {
    if (code[at] != (0x48 | number >> 3) || code[at + 1] != (0xb8 | (number & 7))) continue;
    std::memcpy(&constant, &code[at + 2], sizeof constant);
    break;
  }
  return constant;
}

// What the first `mov [object - 1], register` before the next allocation stores. The map is loaded just
// before that, or it is in the register already. In that case the slow path loads it again after its call.
uint64_t first_stored_map(Code code, uint64_t fast, uint64_t slow) {
  constexpr uint64_t kReach = 512;
  constexpr uint64_t kLoadSize = 10;
  for (uint64_t at = fast; at < fast + kReach && at + 5 <= code.size() && !end_of_limit_check(code, at);
       ++at) {
    if (code[at + 1] != 0x89 || field_offset_of_store(code.subspan(at)) != -1) continue;
    const unsigned number = (code[at] & 4) << 1 | (code[at + 2] >> 3 & 7);
    uint64_t map = first_constant_for(code, number, std::max(fast + kLoadSize, at) - kLoadSize, at);
    if (map == 0) map = first_constant_for(code, number, fast, at);
    return map != 0 ? map : first_constant_for(code, number, slow, slow + kReach);
  }
  return 0;
}

}  // namespace

// Other bytes very rarely look like a jump whose 32 bits land in so small a range, so no decoder is needed.
std::vector<SlowPath> find_maglev_slow_paths(Code code, uint32_t last_node) {
  std::vector<SlowPath> paths;
  for (uint32_t at = 0; at < code.size(); ++at) {
    const auto jump = far_jump_at(code, at);
    if (jump && jump->target > std::max<uint64_t>(last_node, jump->next))
      paths.push_back({static_cast<uint32_t>(jump->target), at});
  }
  return paths;
}

std::vector<SlowPath> find_allocation_slow_paths(Code code) {
  std::vector<SlowPath> paths;
  for (uint64_t at = 0; at < code.size(); ++at) {
    const auto check_end = end_of_limit_check(code, at);
    const auto branch = check_end ? jump_at(code, *check_end) : std::nullopt;
    if (!branch || (branch->condition != kNotAbove && branch->condition != kAbove)) continue;
    const bool jumps_if_full = branch->condition == kNotAbove;
    uint64_t slow = jumps_if_full ? branch->target : branch->next;
    if (const auto onward = jump_at(code, slow); onward && onward->condition == kAlways)
      slow = onward->target;
    const uint64_t fast = jumps_if_full ? branch->next : branch->target;
    if (const auto store = first_field_store(code, fast))
      paths.push_back({static_cast<uint32_t>(slow), *store, first_stored_map(code, fast, slow)});
  }
  return paths;
}

}  // namespace jitscope::v8
