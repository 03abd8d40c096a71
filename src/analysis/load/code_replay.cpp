#include "analysis/load/code_replay.h"

namespace jitscope::analysis {

void CodeReplay::add(const format::CodeAdded& record) {
  const auto [code, evicted, completed] = state_.process().code.apply(record);
  if (code == nullptr || (series_.is_in_checkpoint() && record.start >= format::kRetiredCode)) return;
  if (completed != 0) return history_.complete(state_.process().id, completed, *code);
  if (keeps_history_)
    history_.add(
        {state_.since_start(record.time), state_.process().id, record.tid, record.start, record.size}, *code);
  profile_.loads.push_back({state_.since_start(record.time), state_.thread(record.tid).id,
                            loaded_.intern({*code->function, symbols::kind_of(*code)}),
                            profile_.add_text(record.tier), record.size, static_cast<uint32_t>(evicted),
                            record.existing});
}

void CodeReplay::add(const format::Label& record) {
  const symbols::Code* code = state_.process().code.apply(record);
  if (code == nullptr || !record.compiled || record.inlined) return;
  profile_.loads.push_back({.time = state_.since_start(record.time),
                            .thread = state_.thread(record.tid).id,
                            .function = loaded_.intern({*code->function, symbols::kind_of(*code)}),
                            .tier = profile_.add_text(record.tier),
                            .is_inferred = true});
}

void CodeReplay::add(const format::CodeMoved& record) {
  const auto [known, evicted] = state_.process().code.apply(record);
  const Nanos time = state_.since_start(record.time);
  profile_.moves.push_back({time, state_.process().id, static_cast<uint32_t>(evicted), known});
  const symbols::Code* code = known && keeps_history_ ? state_.process().code.find(record.to).code : nullptr;
  if (code != nullptr)
    history_.move({time, state_.process().id, 0, record.to, record.size, record.from}, *code);
}

void CodeReplay::add(const format::Deopt& record) {
  const symbols::Code* code =
      record.function.name.empty() ? state_.process().code.find(record.address).code : nullptr;
  // Code that is thrown away once is left once for each of its frames on the stack.
  const bool is_first = code == nullptr || state_.process().deoptimized.insert(code->serial).second;
  if (!is_first && record.kind == format::DeoptKind::lazy) return;
  const auto named = state_.process().code.make_function(record.function);
  const auto& outer = code != nullptr ? *code->function : *named;
  const auto& inner = code != nullptr ? code->function_of(record.inlined_call) : *named;
  symbols::Frame frame{symbolizer_.original_function(inner, FunctionKind::managed),
                       symbolizer_.original_line(inner, record.line, record.column),
                       code != nullptr ? code->tier : std::string(record.tier), &inner != &outer};
  if (!record.file.empty()) frame.place = {std::string(record.file), record.line};
  profile_.deopts.push_back(
      {state_.since_start(record.time), state_.thread(record.tid).id,
       profile_.add_function(symbolizer_.original_function(outer, FunctionKind::managed)),
       profile_.add_frame(frame), record.kind,
       profile_.add_text(record.reason.empty() ? "unknown" : record.reason)});
}

void CodeReplay::name_loads() {
  std::vector<FunctionId> functions;
  functions.reserve(loaded_.size());
  for (uint32_t i = 0; i < loaded_.size(); ++i)
    functions.push_back(
        profile_.add_function(symbolizer_.original_function(loaded_[i].first, loaded_[i].second)));
  for (CodeLoad& load : profile_.loads) load.function = functions[load.function];
}

void CodeReplay::name_history() {
  history_.finish(
      symbolizer_, [&](const Function& function) { return profile_.add_function(function); },
      [&](std::string_view value) { return profile_.add_text(value); });
}

}  // namespace jitscope::analysis
