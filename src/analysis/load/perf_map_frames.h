#pragma once

// Names the generated code of processes without an agent. The names can come long after the samples, so
// frames stand in for their addresses until the recording has been read.
//
// Code with a time is replayed beside the samples, and wins. Of the rest, a jitdump's wins over a perf map's.
// Where entries without times disagree about an address, the frame says so, since either could be right.

#include <map>

#include "analysis/model/profile.h"

namespace jitscope::analysis {

// The tier of code whose runtime names none.
constexpr std::string_view kForeignTier = "jit";

class PerfMapFrames {
 public:
  struct Entry {
    format::ForeignCode code;
    CodeLoad load;
  };

  explicit PerfMapFrames(Profile& profile) : profile_(profile) {}

  FrameId placeholder(Address address);
  void add(ProcessId process, format::ForeignCode code, Nanos time, ThreadId thread, bool is_existing);

  // Replaces the placeholders in all samples, and adds the code to the profile's loads.
  void finish();

 private:
  struct ProcessEntries {
    std::vector<Entry> entries;
    std::vector<Sample*> samples;
  };

  void name_samples(ProcessId process, ProcessEntries& own);

  Profile& profile_;
  NumberMap<FrameId> placeholders_;  // By address.
  NumberMap<Address> addresses_;     // By placeholder.
  std::map<ProcessId, ProcessEntries> processes_;
};

}  // namespace jitscope::analysis
