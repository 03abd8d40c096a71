#include "v8/allocations/slow_paths.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "arch/a64_operands.h"

namespace jitscope::v8 {
namespace {

using a64::kSize;
using Code = std::span<const uint8_t>;

constexpr unsigned kIsolate = 26;  // The register that points into the isolate.

// Only a jump that stays inside the code counts.
std::optional<uint64_t> jump_target_at(Code code, uint64_t at) {
  const a64::Instruction jump = a64::read(code, at);
  const auto target = a64::is_bl(jump) ? std::nullopt : a64::branch_target(jump, at);
  return target < code.size() ? target : std::nullopt;
}

// The last instruction from `from` to before `to` that has this register first, which is to say writes it.
// Stores and branches only read theirs.
std::optional<uint64_t> last_write_to(Code code, unsigned number, uint64_t from, uint64_t to) {
  for (uint64_t at = to; at > from;) {
    const a64::Instruction found = a64::read(code, at -= kSize);
    if (a64::first_register(found) == number && !a64::stores(found, number) && !a64::branch_target(found, at))
      return at;
  }
  return std::nullopt;
}

// Whether this is `cmp top, limit` with a limit that has just been loaded from the isolate, and an unsigned
// branch follows. The check of the stack's limit compares sp, which takes another form of `cmp`.
bool is_limit_check(Code code, uint64_t at) {
  constexpr uint64_t kReach = 8 * kSize;
  const a64::Instruction compare = a64::read(code, at);
  const bool branches = (a64::read(code, at + kSize) & 0xff00001e) == 0x54000002;  // b.hs or b.lo
  if ((compare & 0xffe0fc1f) != 0xeb00001f || !branches) return false;
  const auto write = last_write_to(code, a64::third_register(compare), std::max(at, kReach) - kReach, at);
  const a64::Instruction load = write ? a64::read(code, *write) : 0;
  return a64::load_offset(load) && a64::second_register(load) == kIsolate;
}

// Of `stur value, [register, #offset]`, where an odd offset shows that the register has a tagged pointer. 0
// for any other instruction.
int64_t field_offset_of_store(a64::Instruction code) {
  const int64_t offset = a64::store_offset(code).value_or(0);
  return (offset & 7) == 7 ? offset : 0;
}

std::optional<uint32_t> first_field_store(Code code, uint64_t from) {
  constexpr uint64_t kReach = 32 * kSize;
  for (uint64_t at = from; at < from + kReach; at += kSize) {
    if (field_offset_of_store(a64::read(code, at)) != 0) return at;
  }
  return std::nullopt;
}

// What the instruction loads from a pool of constants in the code, or 0.
uint64_t constant_loaded_at(Code code, uint64_t at) {
  const a64::Instruction load = a64::read(code, at);
  const uint64_t place = a64::data_address(load, at).value_or(code.size());
  uint64_t constant = 0;
  if (load >> 24 == 0x58 && place < code.size() && code.size() - place >= sizeof constant)
    std::memcpy(&constant, &code[place], sizeof constant);
  return constant;
}

// What the first `stur register, [object, #-1]` before the next allocation stores. The map is loaded before
// that, or it is in the register already. In that case the slow path loads it again after its call.
uint64_t first_stored_map(Code code, uint64_t fast, uint64_t slow) {
  constexpr uint64_t kReach = 128 * kSize;
  for (uint64_t at = fast; at < fast + kReach && !is_limit_check(code, at); at += kSize) {
    if (field_offset_of_store(a64::read(code, at)) != -1) continue;
    const unsigned number = a64::first_register(a64::read(code, at));
    uint64_t slow_end = slow;
    while (slow_end < slow + kReach && !a64::is_b(a64::read(code, slow_end))) slow_end += kSize;
    auto write = last_write_to(code, number, fast, at);
    if (!write) write = last_write_to(code, number, slow, slow_end);
    return write ? constant_loaded_at(code, *write) : 0;
  }
  return 0;
}

}  // namespace

// A constant in a pool very rarely looks like a jump that lands in so small a range.
std::vector<SlowPath> find_maglev_slow_paths(Code code, uint32_t last_node) {
  std::vector<SlowPath> paths;
  for (uint32_t at = 0; at < code.size(); at += kSize) {
    const auto target = jump_target_at(code, at);
    if (target > std::max<uint64_t>(last_node, at + kSize))
      paths.push_back({static_cast<uint32_t>(*target), at});
  }
  return paths;
}

std::vector<SlowPath> find_allocation_slow_paths(Code code) {
  std::vector<SlowPath> paths;
  for (uint64_t at = 0; at < code.size(); at += kSize) {
    const auto target = is_limit_check(code, at) ? jump_target_at(code, at + kSize) : std::nullopt;
    if (!target) continue;
    const bool jumps_if_full = (a64::read(code, at + kSize) & 1) == 0;
    const uint64_t next = at + 2 * kSize;
    uint64_t slow = jumps_if_full ? *target : next;
    if (a64::is_b(a64::read(code, slow))) slow = jump_target_at(code, slow).value_or(slow);
    const uint64_t fast = jumps_if_full ? next : *target;
    if (const auto store = first_field_store(code, fast))
      paths.push_back({static_cast<uint32_t>(slow), *store, first_stored_map(code, fast, slow)});
  }
  return paths;
}

}  // namespace jitscope::v8
