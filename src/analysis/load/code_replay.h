#pragma once

// Replays the records of generated code: it keeps each process's code map current, and adds the compiles,
// moves and deopts to the profile.

#include "analysis/load/code_history.h"
#include "analysis/load/replay_state.h"
#include "analysis/load/series.h"

namespace jitscope::analysis {

class CodeReplay {
 public:
  CodeReplay(Profile& profile, ReplayState& state, const Series& series, symbols::Symbolizer& symbolizer,
             bool keeps_history)
      : profile_(profile),
        state_(state),
        series_(series),
        symbolizer_(symbolizer),
        keeps_history_(keeps_history) {}

  void add(const format::CodeAdded& record);
  void add(const format::Label& record);
  void add(const format::CodeMoved& record);
  void add(const format::Deopt& record);

  // Call each once, after all source maps have arrived. Call name_loads before other code adds loads.
  void name_loads();
  void name_history();

 private:
  Profile& profile_;
  ReplayState& state_;
  const Series& series_;
  symbols::Symbolizer& symbolizer_;
  bool keeps_history_;
  CodeHistory history_{profile_};
  // Until name_loads, CodeLoad::function is an index into this table.
  Interner<std::pair<symbols::SourceFunction, FunctionKind>> loaded_;
};

}  // namespace jitscope::analysis
