#include "analysis/load/code_history.h"

namespace jitscope::analysis {

void CodeHistory::add(CodeChange change, const symbols::Code& code) {
  change.index = indexes_[{change.process, code.serial}] = code_.size();
  code_.push_back(code);
  profile_.code_history.push_back(std::move(change));
}

void CodeHistory::move(CodeChange change, const symbols::Code& code) {
  change.index = indexes_[{change.process, code.serial}];
  profile_.code_history.push_back(std::move(change));
}

void CodeHistory::complete(ProcessId process, uint64_t serial, const symbols::Code& code) {
  const auto earlier = indexes_.extract({process, serial});
  if (earlier.empty()) return;
  code_[earlier.mapped()] = code;
  indexes_[{process, code.serial}] = earlier.mapped();
}

void CodeHistory::finish(const symbols::Symbolizer& symbolizer,
                         const std::function<FunctionId(const Function&)>& intern_function,
                         const std::function<TextId(std::string_view)>& intern_text) {
  for (CodeChange& change : profile_.code_history) {
    const symbols::Code& code = code_[change.index];
    change.function = intern_function(symbolizer.original_function(*code.function, symbols::kind_of(code)));
    if (change.from != 0) continue;
    std::vector<format::Position> positions = format::unpack_positions(code.packed_positions);
    if (!positions.empty() && positions[0].offset > 0)
      positions.insert(positions.begin(), code.position_at(0));
    for (const format::Position& position : positions) {
      const symbols::SourceLine place =
          symbolizer.original_line(code.function_of(position.inlined_call), position.line, position.column);
      change.lines.push_back({position.offset, intern_text(place.file), place.line});
    }
  }
}

}  // namespace jitscope::analysis
