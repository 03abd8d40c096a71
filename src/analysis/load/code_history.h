#pragma once

// Builds Profile::code_history: each addition and move of code with its line table, as a perf map or jitdump
// export needs them.

#include <functional>
#include <map>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

class CodeHistory {
 public:
  explicit CodeHistory(Profile& profile) : profile_(profile) {}

  // `change` has its time, process and place.
  void add(CodeChange change, const symbols::Code& code);
  void move(CodeChange change, const symbols::Code& code);

  // `code` takes the place of what was added with that serial, if anything was.
  void complete(ProcessId process, uint64_t serial, const symbols::Code& code);

  // Call once all source maps have arrived.
  void finish(const symbols::Symbolizer& symbolizer,
              const std::function<FunctionId(const Function&)>& intern_function,
              const std::function<TextId(std::string_view)>& intern_text);

 private:
  Profile& profile_;
  std::vector<symbols::Code> code_;                             // By CodeChange::index.
  std::map<std::pair<ProcessId, uint64_t>, uint64_t> indexes_;  // By Code::serial.
};

}  // namespace jitscope::analysis
