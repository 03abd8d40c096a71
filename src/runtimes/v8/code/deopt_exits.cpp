#include "v8/code/deopt_exits.h"

#include <algorithm>
#include <cstring>

#include "v8/code/table_reader.h"
#include "v8/engine/machine_code.h"

namespace jitscope::v8 {
namespace {

const DeoptExit* exit_at(std::span<const DeoptExit> exits, uint64_t offset) {
  const auto exit =
      std::lower_bound(exits.begin(), exits.end(), offset,
                       [](const DeoptExit& entry, uint64_t value) { return entry.offset < value; });
  return exit != exits.end() && exit->offset == offset ? &*exit : nullptr;
}

uint64_t read_little_endian(uint64_t& address, size_t size) {
  uint64_t value = 0;
  std::memcpy(&value, reinterpret_cast<const void*>(address), size);
  address += size;
  return value;
}

// A jump that lands exactly on an exit is no accident, so no decoder is needed.
void add_checks(std::span<const DeoptExit> exits, uint64_t start, std::vector<ExitUse>& uses) {
  const std::span code(reinterpret_cast<const uint8_t*>(start), exits.front().offset);
  for (const ForwardJump& jump : find_jumps_behind(code, exits.back().offset)) {
    if (const DeoptExit* exit = exit_at(exits, jump.target)) uses.push_back({jump.end, exit});
  }
}

// The safepoint table follows the instructions. An entry has a return address and the exit for it.
void add_calls(std::span<const DeoptExit> exits, uint64_t start, uint64_t size, std::vector<ExitUse>& uses) {
  uint64_t next = start + size + 4;
  const uint64_t count = read_little_endian(next, 4);
  const uint64_t widths = read_little_endian(next, 4);
  next += 4;
  const size_t registers_size = widths >> 1 & 7;
  const size_t pc_size = widths >> 4 & 7;
  const size_t index_size = widths >> 7 & 7;
  if ((widths & 1) == 0 || widths >> 10 != 0 || count > size) return;
  for (uint64_t i = 0, last = 0; i < count; ++i) {
    const uint64_t pc = read_little_endian(next, pc_size);
    next += index_size;
    const uint64_t exit_plus_one = read_little_endian(next, pc_size);
    next += 1 + registers_size;
    const DeoptExit* exit = exit_at(exits, exit_plus_one - 1);
    if (pc <= last || pc > size || (exit == nullptr && exit_plus_one != 0)) return;
    if (exit != nullptr) uses.push_back({pc, exit});
    last = pc;
  }
}

}  // namespace

// The relocation table is written backwards.
std::vector<DeoptExit> read_deopt_exits(const Heap& heap, Object code) {
  constexpr unsigned kLongFormTag = 3;
  constexpr unsigned kShortDeltaBits = 6;
  // The modes that have data. Only arm64's code has pools.
  enum Mode { kConstantPool = -2, kVeneerPool, kScriptOffset, kInliningId, kReason, kId, kNodeId };

  const Layout& layout = heap.layout();
  const Object owner = layout.relocations_in_code ? code : code.field(offset::kCodeInstructionStream);
  const std::span<const uint8_t> table = heap.bytes(owner.field(layout.relocations));
  std::vector<DeoptExit> exits;
  DeoptExit exit;
  uint64_t pc = 0;
  for (TableReader reader(table.rbegin(), table.rend()); !reader.done();) {
    const uint8_t first = reader.byte();
    const unsigned mode = first >> 2;
    if ((first & 3) != kLongFormTag) {
      pc += mode;
    } else if (mode == layout.pc_jump_mode) {
      pc += reader.varint() << kShortDeltaBits;
    } else {
      pc += reader.byte();
      switch (static_cast<int>(mode - layout.first_deopt_mode)) {
        case kScriptOffset: exit = {pc - layout.exit_lag, reader.int32()}; break;
        case kInliningId: exit.inlined_call = reader.int32() + 1; break;
        case kReason: exit.reason = reader.byte(); break;
        case kId: exits.push_back(exit); [[fallthrough]];
        case kConstantPool:
        case kVeneerPool:
        case kNodeId: reader.int32(); break;
        default: break;
      }
    }
  }
  return exits;
}

std::vector<ExitUse> find_exit_uses(std::span<const DeoptExit> exits, uint64_t start, uint64_t size) {
  std::vector<ExitUse> uses;
  if (exits.empty() || exits.front().offset > size) return uses;
  add_checks(exits, start, uses);
  const auto checks = std::ssize(uses);
  add_calls(exits, start, size, uses);
  std::inplace_merge(uses.begin(), uses.begin() + checks, uses.end(),
                     [](const ExitUse& a, const ExitUse& b) { return a.end < b.end; });
  return uses;
}

}  // namespace jitscope::v8
