#include "v8/code/code_positions.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "base/varint.h"
#include "v8/allocations/constructors.h"
#include "v8/calls/rewritten_scripts.h"
#include "v8/code/maglev_positions.h"
#include "v8/code/table_reader.h"
#include "v8/engine/hidden_symbols.h"
#include "v8/engine/machine_code.h"

namespace jitscope::v8 {
namespace {

// V8's SourcePosition: one flag, then the script offset and the inlining id, each plus one.
struct SourcePosition {
  uint64_t bits = 0;

  bool is_external() const { return (bits & 1) != 0; }
  int64_t script_position() const { return static_cast<int64_t>(bits >> 1 & 0x3fffffff) - 1; }
  uint32_t inlined_call() const { return bits >> 31 & 0xffff; }
};

struct InliningPosition {
  SourcePosition call;
  int32_t literal;  // -1 for a recursive call.
};

// The bytecodes that widen the operands of the next one.
constexpr uint8_t kWide = 0;
constexpr uint8_t kExtraWide = 1;

Object deoptimization_data(const Heap& heap, Object code) {
  return heap.array(code.field(heap.layout().code_data));
}

std::span<const uint8_t> instructions_of(const Heap& heap, Object code, uint64_t size) {
  const uint64_t start = heap.start_of(code);
  return {reinterpret_cast<const uint8_t*>(start), start != 0 ? size : 0};
}

size_t instruction_size(std::span<const uint8_t> bytecode, size_t offset) {
  const std::span<const uint8_t> sizes = hidden_symbols().bytecode_sizes;
  const size_t row_size = sizes.size() / 3;
  const size_t row = bytecode[offset] == kWide ? 1 : bytecode[offset] == kExtraWide ? 2 : 0;
  const size_t prefix = row > 0 ? 1 : 0;
  if (offset + prefix >= bytecode.size() || bytecode[offset + prefix] >= row_size) return 0;
  return prefix + sizes[row * row_size + bytecode[offset + prefix]];
}

}  // namespace

Object function_of_optimized(const Heap& heap, Object code) {
  return heap.function(deoptimization_data(heap, code).element(heap.layout().inlinings_index - 1));
}

LineColumn CodePositions::locate(int64_t script_position, uint32_t inlined_call) {
  if (inlined_call >= scripts_.size()) return {};
  LineColumn place = scripts_[inlined_call].locate(script_position);
  if (const auto* shifts = shifts_[inlined_call])
    place.column = shifts->original_column({place.line, place.column});
  return place;
}

Script& CodePositions::add_script(Object function) {
  functions_.push_back(function);
  Script& script = scripts_.emplace_back(heap_.layout(), function);
  shifts_.push_back(has_rewritten_scripts() ? shifts_of(to_utf8(script.name())) : nullptr);
  return script;
}

void CodePositions::add(jitscope_position position) {
  if (position.inlined_call == 0 && !keep_own_columns_) position.column = 0;
  if (!positions_.empty() && positions_.back().offset == position.offset) positions_.pop_back();
  const bool is_same = !positions_.empty() && positions_.back().line == position.line &&
                       positions_.back().column == position.column &&
                       positions_.back().inlined_call == position.inlined_call;
  if (!is_same) positions_.push_back(position);
}

// Empties the positions and returns false if it makes no sense.
bool CodePositions::add_source_position(int64_t offset, uint64_t bits, uint64_t size) {
  const SourcePosition position{bits};
  if (position.is_external()) return true;
  if (offset > static_cast<int64_t>(size) || position.inlined_call() > calls_.size()) {
    positions_.clear();
    return false;
  }
  const LineColumn place = locate(position.script_position(), position.inlined_call());
  last_offset_ = static_cast<uint32_t>(std::max<int64_t>(offset, 0));
  add({last_offset_, place.line, place.column, position.inlined_call()});
  return true;
}

void CodePositions::read_table(Object table, uint64_t size) {
  const std::span<const uint8_t> bytes = heap_.bytes(table);
  positions_.reserve(bytes.size() / 2);
  int64_t offset = -1;  // The function's entry.
  uint64_t bits = 0;
  for (TableReader reader(bytes.begin(), bytes.end()); !reader.done();) {
    offset += static_cast<uint32_t>(reader.varint()) >> heap_.layout().position_shift;
    bits += unzigzag(reader.varint());
    if (!add_source_position(offset, bits, size)) return;
  }
}

// TurboFan gives the object of a larger inlined constructor no position at all. The constructor's code comes
// right after, from the position numbered `next` on, and the call of that constructor is the `new`.
std::optional<jitscope_position> CodePositions::find_new(uint64_t map, size_t next) const {
  constexpr size_t kReach = 4;
  const auto is_inside = [&](uint32_t call, uint32_t outer) {
    while (call > outer) call = calls_[call - 1].caller;
    return call == outer;
  };
  const uint32_t current = next > 0 ? positions_[next - 1].inlined_call : 0;
  std::optional<uint64_t> constructor;
  for (size_t i = next; i < std::min(next + kReach, positions_.size()); ++i) {
    for (uint32_t call = positions_[i].inlined_call; !is_inside(current, call);
         call = calls_[call - 1].caller) {
      if (!constructor) constructor = constructor_of_map(heap_.layout(), map);
      const jitscope_inlined_call& site = calls_[call - 1];
      if (*constructor != 0 && functions_[call].address() == *constructor)
        return jitscope_position{0, site.line, site.column, site.caller};
    }
  }
  return std::nullopt;
}

void CodePositions::add_slow_paths(const std::vector<SlowPath>& paths) {
  if (paths.empty() || positions_.empty()) return;
  std::map<uint32_t, jitscope_position> added;
  const auto is_before = [](uint32_t offset, const jitscope_position& entry) {
    return offset < entry.offset;
  };
  for (const auto [start, origin, map] : paths) {
    const auto after = std::upper_bound(positions_.begin(), positions_.end(), origin, is_before);
    jitscope_position position = after == positions_.begin() ? jitscope_position{} : after[-1];
    if (auto path = added.upper_bound(origin); path != added.begin() && (--path)->first >= position.offset)
      position = path->second;
    if (map != 0) position = find_new(map, after - positions_.begin()).value_or(position);
    position.offset = start;
    added.try_emplace(start, position);
  }
  auto path = added.begin();
  for (const jitscope_position& position : std::exchange(positions_, {})) {
    for (; path != added.end() && path->first < position.offset; ++path) add(path->second);
    add(position);
  }
  for (; path != added.end(); ++path) add(path->second);
}

void CodePositions::read_bytecode(Object bytecode) {
  read_table(bytecode.field(heap_.layout().bytecode_positions), bytecode.bytecode_length());
}

// Baseline code lists where its prologue ends, and then where the code of each bytecode does.
void CodePositions::read_baseline(Object code, uint64_t size) {
  const Object array = heap_.bytecode_of_baseline(code);
  read_bytecode(array);
  const std::vector<jitscope_position> lines = std::exchange(positions_, {});
  if (lines.empty()) return;
  const std::span bytecode(reinterpret_cast<const uint8_t*>(heap_.start_of_bytecode(array)),
                           array.bytecode_length());
  const std::span<const uint8_t> ends = heap_.bytes(code.field(heap_.layout().code_positions));

  TableReader reader(ends.begin(), ends.end());
  uint64_t pc = reader.varint();
  size_t offset = 0;
  for (auto line = lines.begin(); offset < bytecode.size() && !reader.done(); pc += reader.varint()) {
    for (; line != lines.end() && line->offset <= offset; ++line) {
      add({offset == 0 ? 0 : static_cast<uint32_t>(pc), line->line, line->column, 0});
    }
    const size_t step = instruction_size(bytecode, offset);
    if (step == 0) break;
    offset += step;
  }
  if (offset != bytecode.size() || !reader.done() || pc > size) positions_.clear();
}

bool CodePositions::read_inlined_calls(Object code) {
  const Layout& layout = heap_.layout();
  const Object data = deoptimization_data(heap_, code);
  const Object literals = heap_.array(data.element(layout.literals_index));
  const std::span<const uint8_t> table = heap_.bytes(data.element(layout.inlinings_index));
  for (size_t at = 0; at + sizeof(InliningPosition) <= table.size(); at += sizeof(InliningPosition)) {
    InliningPosition entry{};
    std::memcpy(&entry, &table[at], sizeof entry);
    if (entry.call.inlined_call() > calls_.size()) return false;
    const Object callee = entry.literal < 0 ? function_ : heap_.function(literals.element(entry.literal));
    const LineColumn place = locate(entry.call.script_position(), entry.call.inlined_call());
    calls_.push_back({.callee_code = heap_.first_code_of(callee),
                      .caller = entry.call.inlined_call(),
                      .line = place.line,
                      .column = place.column});
    add_script(callee);
  }
  return true;
}

void CodePositions::read_optimized(Object code, uint64_t size) {
  if (!read_inlined_calls(code)) return;
  read_table(code.field(heap_.layout().code_positions), size);
  add_slow_paths(find_allocation_slow_paths(instructions_of(heap_, code, size)));
}

void CodePositions::read_maglev(Object code, uint64_t size) {
  const std::vector<NodePosition> nodes = take_maglev_positions();
  if (!read_inlined_calls(code)) return;
  read_table(code.field(heap_.layout().code_positions), size);
  for (const NodePosition& node : nodes) {
    if (!add_source_position(node.offset, node.position, size)) break;
  }
  const std::vector<DeoptExit> exits = read_deopt_exits(heap_, code);
  if (positions_.empty()) {
    estimate_from_exits(code, exits, size);
  } else {
    const uint64_t end = exits.empty() ? size : std::min(size, exits.front().offset);
    add_slow_paths(find_maglev_slow_paths(instructions_of(heap_, code, end), last_offset_));
  }
  // A frame of invalidated code returns to the start of its exit, and is looked up one byte earlier.
  for (const DeoptExit& exit : exits)
    add(position_of(std::max<uint64_t>(positions_.back().offset, exit.offset - 1), exit));
}

jitscope_position CodePositions::position_of(uint64_t offset, const DeoptExit& exit) {
  const LineColumn place = locate(exit.script_position, exit.inlined_call);
  return {static_cast<uint32_t>(offset), place.line, place.column, place.line != 0 ? exit.inlined_call : 0};
}

// Without a table, only checks and calls have positions. Maglev emits code in source order, so what lies
// between two of them gets the later one's function, and a line if they agree.
void CodePositions::estimate_from_exits(Object code, std::span<const DeoptExit> exits, uint64_t size) {
  const uint64_t jump_size = size_of_exit_jump();
  jitscope_position last{};  // At the end of the previous check or call.
  for (const ExitUse& use : find_exit_uses(exits, heap_.start_of(code), size)) {
    const jitscope_position next =
        position_of(std::max<uint64_t>(last.offset + jump_size, use.end) - jump_size, *use.exit);
    const bool is_same_line = last.line == next.line && last.inlined_call == next.inlined_call;
    add({last.offset, is_same_line ? next.line : 0, is_same_line ? next.column : 0, next.inlined_call});
    add(next);
    last = next;
    last.offset = static_cast<uint32_t>(use.end);
  }
  add({last.offset, 0, 0, 0});
}

}  // namespace jitscope::v8
