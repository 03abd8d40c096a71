#pragma once

// The one model that every report and export reads. Its times count from the start of the recording, and
// the text of its functions, frames and threads is valid UTF-8.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/interner.h"
#include "analysis/stack_table.h"
#include "format/reader.h"
#include "symbols/symbolizer.h"

namespace jitscope::analysis {

using symbols::Function;
using symbols::FunctionKind;

using TextId = uint32_t;
using FunctionId = uint32_t;
using FrameId = uint32_t;
using ProcessId = uint32_t;  // An index into Profile::processes, not a pid.
using ThreadId = uint32_t;   // Likewise.

struct Frame {
  FunctionId function = 0;
  TextId file = 0;
  uint32_t line = 0;  // The line that is running; 0 if unknown.
  TextId tier = 0;
  bool inlined = false;

  auto operator<=>(const Frame&) const = default;  // NOLINT(modernize-use-nullptr)
};

enum class Activity : uint8_t { running, collecting, waiting, runnable };

struct Sample {
  Nanos time = 0;
  Nanos weight = 0;
  StackId stack = kEmptyStack;  // Never empty.
  ThreadId thread : 28 = 0;
  Activity activity : 4 = Activity::running;
};

struct Process {
  format::Process identity;
  std::optional<format::ProcessEnd> end;
  std::vector<format::Counter> counters;
  Nanos sampled_cpu = 0;
};

struct Thread {
  ProcessId process = 0;
  uint32_t tid = 0;
  std::string name;
};

struct CodeLoad {
  Nanos time = 0;
  ThreadId thread = 0;
  FunctionId function = 0;
  TextId tier = 0;
  uint64_t size = 0;
  uint32_t evicted = 0;
  bool existing = false;
};

struct CodeMove {
  Nanos time = 0;
  ProcessId process = 0;
  uint32_t evicted = 0;
};

struct Deopt {
  Nanos time = 0;
  ThreadId thread = 0;
  FunctionId function = 0;  // Whose code was left.
  FrameId frame = 0;        // Where, which can be in an inlined function.
  format::DeoptKind kind = format::DeoptKind::eager;
  TextId reason = 0;
};

struct GcPause {
  Nanos time = 0;
  Nanos duration = 0;
  ThreadId thread = 0;
  TextId kind = 0;
  TextId reason = 0;
};

struct StackQuality {
  uint64_t truncated = 0;
  uint64_t broken = 0;
  uint64_t unknown_leaves = 0;
};

struct Profile {
  format::Session session;
  format::ReadReport file;
  Nanos duration = 0;
  std::set<format::Sampler> samplers;
  std::vector<std::string> warnings;  // From recording and symbolising; see health.h for all of them.
  std::vector<format::SymbolRule> rules;
  StackQuality quality;

  Interner<std::string> texts;
  Interner<Function> functions;
  Interner<Frame> frames;
  StackTable stacks;

  std::vector<Process> processes;
  std::vector<Thread> threads;
  std::vector<Sample> samples;
  std::vector<CodeLoad> loads;
  std::vector<CodeMove> moves;
  std::vector<Deopt> deopts;
  std::vector<GcPause> pauses;

  const Function& function_of(FrameId frame) const { return functions[frames[frame].function]; }
  bool is_managed(FrameId frame) const { return function_of(frame).kind == FunctionKind::managed; }
  uint32_t pid_of(ThreadId thread) const { return processes[threads[thread].process].identity.pid; }
};

// Reads whatever is whole. Throws Error if the file cannot be read or is not a recording.
Profile load_profile(const std::string& path);
Profile load_profile(std::istream& input, const std::string& name);

}  // namespace jitscope::analysis
