#include "v8/code_positions.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "v8/deopt_exits.h"
#include "v8/hidden_symbols.h"
#include "v8/rewritten_scripts.h"
#include "v8/table_reader.h"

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

void CodePositions::read_table(Object table, uint64_t size) {
  const std::span<const uint8_t> bytes = heap_.bytes(table);
  positions_.reserve(bytes.size() / 2);
  int64_t offset = -1;  // The function's entry.
  SourcePosition position;
  for (TableReader reader(bytes.begin(), bytes.end()); !reader.done();) {
    offset += static_cast<uint32_t>(reader.varint()) >> heap_.layout().position_shift;
    const uint64_t difference = reader.varint();
    position.bits += difference >> 1 ^ (0 - (difference & 1));
    if (position.is_external()) continue;
    if (offset > static_cast<int64_t>(size) || position.inlined_call() > calls_.size())
      return positions_.clear();
    const LineColumn place = locate(position.script_position(), position.inlined_call());
    add({static_cast<uint32_t>(std::max<int64_t>(offset, 0)), place.line, place.column,
         position.inlined_call()});
  }
}

void CodePositions::read_bytecode(Object bytecode) {
  read_table(bytecode.field(heap_.layout().bytecode_positions), bytecode.length());
}

// Baseline code lists where its prologue ends, and then where the code of each bytecode does.
void CodePositions::read_baseline(Object code, uint64_t size) {
  const Object array = heap_.bytecode_of_baseline(code);
  read_bytecode(array);
  const std::vector<jitscope_position> lines = std::exchange(positions_, {});
  if (lines.empty()) return;
  const std::span bytecode(reinterpret_cast<const uint8_t*>(heap_.start_of_bytecode(array)), array.length());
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
  if (read_inlined_calls(code)) read_table(code.field(heap_.layout().code_positions), size);
}

// In Node 24, Maglev keeps no position table, but its checks and calls have positions. It emits code in
// source order, so what lies between two of them gets the later one's function, and a line if they agree.
void CodePositions::read_maglev(Object code, uint64_t size) {
  if (!read_inlined_calls(code)) return;
  read_table(code.field(heap_.layout().code_positions), size);
  if (!positions_.empty()) return;

  const std::vector<DeoptExit> exits = read_deopt_exits(heap_, code);
  const auto position_of = [&](uint64_t offset, const DeoptExit& exit) {
    const LineColumn place = locate(exit.script_position, exit.inlined_call);
    return jitscope_position{static_cast<uint32_t>(offset), place.line, place.column,
                             place.line != 0 ? exit.inlined_call : 0};
  };
  constexpr uint64_t kInstructionSize = 6;
  jitscope_position last{};  // At the end of the previous check or call.
  for (const ExitUse& use : find_exit_uses(exits, heap_.start_of(code), size)) {
    const jitscope_position next = position_of(
        std::max<uint64_t>(last.offset + kInstructionSize, use.end) - kInstructionSize, *use.exit);
    const bool is_same_line = last.line == next.line && last.inlined_call == next.inlined_call;
    add({last.offset, is_same_line ? next.line : 0, is_same_line ? next.column : 0, next.inlined_call});
    add(next);
    last = next;
    last.offset = static_cast<uint32_t>(use.end);
  }
  add({last.offset, 0, 0, 0});
  // A frame of invalidated code returns to the start of its exit, and is looked up one byte earlier.
  for (const DeoptExit& exit : exits)
    add(position_of(std::max<uint64_t>(last.offset, exit.offset - 1), exit));
}

}  // namespace jitscope::v8
