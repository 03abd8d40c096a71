#pragma once

// Replays the records of call tracing into the call counts and the timeline of a profile.

#include <functional>
#include <map>

#include "analysis/model/profile.h"
#include "symbols/glob_matches.h"

namespace jitscope::analysis {

class CallReplay {
 public:
  explicit CallReplay(Profile& profile) : profile_(profile) {}

  void name(ProcessId process, uint32_t id, symbols::SourceFunction function);

  void add(const format::CallGlob& record) { globs_.add(record); }
  void add(const format::NotTraced& record);

  // Times count from the start of the recording.
  void add(const format::Calls& record, Nanos time, ThreadId thread);
  void add(const format::CallEvents& record, Nanos time, ThreadId thread);

  // Ends the open slices, and replaces each stream's numbers by functions.
  void finish(const std::function<FunctionId(const symbols::SourceFunction&)>& intern);

 private:
  struct Timeline {
    std::vector<size_t> open;  // Indexes of slices.
    Nanos time = 0;
  };

  void close(Timeline& timeline, uint32_t depth);

  Profile& profile_;
  std::map<std::pair<ProcessId, uint32_t>, symbols::SourceFunction> names_;
  std::map<ThreadId, Timeline> timelines_;
  symbols::GlobMatches globs_;
};

}  // namespace jitscope::analysis
