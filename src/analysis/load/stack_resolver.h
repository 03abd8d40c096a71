#pragma once

// Resolves the addresses of samples into the stacks of a profile. Loading spends most of its time here, so
// results are cached until the process's code changes.

#include "analysis/load/nameless_frames.h"
#include "analysis/load/perf_map_frames.h"
#include "analysis/model/profile.h"

namespace jitscope::analysis {

class StackResolver {
  // A part of `frames_`: a function and those that are inlined into it at one place.
  struct Run {
    uint32_t start = 0;
    uint32_t size = 0;
  };

  struct Recent {
    Address address = 0;
    uint64_t generation = 0;
    Run run;
  };

  struct Resolved {
    uint64_t stamp = 0;
    StackId stack = kEmptyStack;
  };

  struct PlaceHash {
    size_t operator()(const std::pair<uint64_t, uint64_t>& place) const {
      return MixingHash()(place.first << 32 ^ place.second);
    }
  };

 public:
  struct Process {
    bool has_agent = true;
    symbols::ProcessCode code;
    tsl::robin_map<std::pair<uint64_t, uint64_t>, Run, PlaceHash> places;
    std::vector<Recent> recent;  // By a hash of the address. It grows with `places`.
    uint64_t stamp = 0;          // Of what was resolved for this process, in `generation` of its code.
    uint64_t generation = 0;

    // It decides what an unknown address resolves to, so this forgets what was resolved.
    void set_has_agent(bool value) {
      has_agent = value;
      recent.clear();
      generation = 0;
    }
  };

  struct Thread {
    format::StackEnd last_end = format::StackEnd::root;
    std::vector<StackId> last_stacks;  // After each frame of the last sample.
  };

  StackResolver(Profile& profile, symbols::Symbolizer& symbolizer, PerfMapFrames& foreign)
      : profile_(profile), symbolizer_(symbolizer), foreign_(foreign), nameless_(profile) {}

  // These give the empty stack for a sample without frames.
  StackId resolve(const format::StoredSample& sample, Process& process);
  StackId resolve(const format::Sample& sample, Process& process, Thread& thread);

  // Each file has its own trees of stacks.
  void start_file() { tree_ = 0; }

  // A stack of one frame that stands for no code.
  StackId marker(const char* name, FunctionKind kind = FunctionKind::unknown);

 private:
  StackId outermost(format::StackEnd end);
  StackId push(StackId stack, Address address, Process& process);
  Run run_at(const symbols::Place& place, Process& process);

  Profile& profile_;
  symbols::Symbolizer& symbolizer_;
  PerfMapFrames& foreign_;
  NamelessFrames nameless_;
  std::vector<FrameId> frames_;

  uint64_t tree_ = 0;
  std::vector<Resolved> resolved_;  // By the node of that tree.
  std::vector<uint32_t> path_;
  uint64_t last_stamp_ = 0;
};

}  // namespace jitscope::analysis
