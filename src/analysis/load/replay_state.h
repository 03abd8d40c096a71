#pragma once

// The state that all parts of a replay share: the current stream, and the processes and threads that are
// running at this point of the recording.

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/load/stack_resolver.h"
#include "analysis/model/profile.h"

namespace jitscope::analysis {

struct ThreadReplay : StackResolver::Thread {
  ThreadId id = 0;
  bool has_runtime_name = false;
  std::vector<GcPause> open_pauses;
  std::map<uint32_t, size_t> open_spans;  // Indexes of markers, by depth.
  StackId waiting_stack = kEmptyStack;
};

struct ProcessReplay : StackResolver::Process {
  ProcessId id = 0;
  std::set<uint64_t> deoptimized;             // By Code::serial.
  std::map<uint32_t, size_t> open_snapshots;  // Their indexes, by number.
  std::unordered_map<uint32_t, ThreadReplay> threads;
};

class ReplayState {
 public:
  explicit ReplayState(Profile& profile) : profile_(profile) {}

  uint32_t stream() const { return stream_; }
  void set_stream(uint32_t stream) { stream_ = stream; }

  // The process of the current stream, and its threads. Each is added to the profile on first use, so one
  // whose own record was lost still appears.
  ProcessReplay& process() {
    const auto [entry, is_new] = processes_.try_emplace(stream_);
    if (is_new) {
      entry->second.id = static_cast<ProcessId>(profile_.processes.size());
      profile_.processes.emplace_back();
    }
    return entry->second;
  }

  ThreadReplay& thread(uint32_t tid) { return thread_of(process(), tid); }

  ThreadReplay& thread_of(ProcessReplay& owner, uint32_t tid) {
    const auto [entry, is_new] = owner.threads.try_emplace(tid);
    if (is_new) {
      entry->second.id = static_cast<ThreadId>(profile_.threads.size());
      profile_.threads.push_back({owner.id, tid, "thread"});
    }
    return entry->second;
  }

  void end_process() { processes_.erase(stream_); }

  // Converts a record's time to the profile's, and extends the profile's duration to cover it.
  Nanos since_start(Nanos time) {
    Nanos& start = profile_.session.time;
    if (start == 0) start = time;
    const Nanos elapsed = std::max(time, start) - start;
    profile_.duration = std::max(profile_.duration, elapsed);
    return elapsed;
  }

  // Records were lost, so nothing that is open now can be matched with its end.
  void forget_open_events(bool lost_code) {
    for (auto& [stream, process] : processes_) {
      if (lost_code) process.code.forget_generated_code();
      for (auto& [tid, thread] : process.threads) {
        thread.waiting_stack = kEmptyStack;
        thread.open_pauses.clear();
        thread.open_spans.clear();
        process.code.apply(format::GcEnd{.tid = tid});
      }
    }
  }

 private:
  Profile& profile_;
  std::map<uint32_t, ProcessReplay> processes_;  // By stream.
  uint32_t stream_ = 0;
};

}  // namespace jitscope::analysis
