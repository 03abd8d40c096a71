#include "v8/slow_paths.h"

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

// `mov register, MAP` and `mov [object - 1], register`, before the next allocation.
uint64_t first_stored_map(Code code, uint64_t from) {
  constexpr uint64_t kReach = 512;
  constexpr uint64_t kLoadSize = 10;
  for (uint64_t at = from; at < from + kReach && at + kLoadSize + 5 <= code.size(); ++at) {
    if (end_of_limit_check(code, at)) break;
    if ((code[at] & 0xfe) != 0x48 || (code[at + 1] & 0xf8) != 0xb8) continue;
    const Code store = code.subspan(at + kLoadSize);
    const bool is_same_register =
        (store[0] >> 2 & 1) == (code[at] & 1) && (store[2] >> 3 & 7) == (code[at + 1] & 7);
    if (field_offset_of_store(store) != -1 || !is_same_register) continue;
    uint64_t map = 0;
    std::memcpy(&map, &code[at + 2], sizeof map);
    return map;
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
      paths.push_back({static_cast<uint32_t>(slow), *store, first_stored_map(code, fast)});
  }
  return paths;
}

}  // namespace jitscope::v8
