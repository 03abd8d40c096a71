#pragma once

// Asks the processes for heap snapshots, at intervals or on behalf of `jitscope snapshot`, and replies to
// that command. Only the draining thread uses it.

#include <list>
#include <map>
#include <optional>
#include <string>

#include "recorder/drain/process_stream.h"

namespace jitscope::recorder {

struct SnapshotOptions {
  bool at_exit = false;
  std::optional<Nanos> interval;
  bool without_room = false;
};

class SnapshotRequests {
 public:
  SnapshotRequests(std::list<ProcessStream>& streams, std::optional<Nanos> interval);

  void ask_if_due();

  // When ask_if_due() or answer() next has something to do, at the latest.
  Nanos next_due(bool is_sampling) const;

  // Asks `pid` if it is a recorded process, and otherwise asks all of them.
  void ask(pid_t pid, Descriptor caller);

  // Replies to each caller whose snapshots have all ended and are in the file.
  void answer(OutputThread& output);

  // Replies to all callers that are left. Call it once the streams are gone and the output thread has ended.
  void answer_last(const OutputThread& output);

 private:
  struct Caller {
    Descriptor socket;
    std::map<pid_t, SnapshotProgress> before;
    std::optional<capture::Reply> reply;  // It is sent once the flush is done.
    uint64_t flush = 0;
  };

  // Returns nothing while a snapshot is still being made.
  std::optional<capture::Reply> reply_for(const Caller& caller, const OutputThread& output) const;

  std::list<ProcessStream>& streams_;
  std::optional<Nanos> interval_;
  Nanos idle_since_ = 0;
  std::list<Caller> callers_;
};

}  // namespace jitscope::recorder
