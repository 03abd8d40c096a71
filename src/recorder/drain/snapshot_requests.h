#pragma once

#include <functional>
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

// Asks the processes for heap snapshots, at intervals or for `jitscope snapshot`.
class SnapshotRequests {
 public:
  SnapshotRequests(std::list<ProcessStream>& streams, std::optional<Nanos> interval, std::string output);

  void ask_if_due();

  // Asks that process if it is a recorded one, and else all.
  void ask(pid_t pid, Descriptor caller);

  // Replies to the callers whose snapshots have all ended, after `flush` has put those in the file.
  void answer(const std::function<void()>& flush);

 private:
  struct Caller {
    Descriptor socket;
    std::map<pid_t, SnapshotProgress> before;
  };

  // Nothing while it must wait.
  std::optional<capture::Reply> reply_for(const Caller& caller) const;

  std::list<ProcessStream>& streams_;
  std::optional<Nanos> interval_;
  std::string output_;
  Nanos idle_since_ = 0;
  std::list<Caller> callers_;
};

}  // namespace jitscope::recorder
