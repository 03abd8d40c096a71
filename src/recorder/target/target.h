#pragma once

// What the recorder records: one main process, and any others that join the session. A target gets the
// session into those processes, and tells the recorder when the main one ends. The kinds are LaunchedCommand
// and AttachedProcess.

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/units.h"
#include "capture/transport/protocol.h"

namespace jitscope::recorder {

// The connection to a process that we have attached to. Other processes connect to the recorder's socket.
struct Visit {
  Descriptor socket;
  bool may_use_perf_events = true;  // False if a seccomp filter forbids them, or could.
};

class Target {
 public:
  virtual ~Target() = default;

  // For the recording's metadata.
  virtual std::vector<std::string> command_line() const = 0;

  // Makes the target join `session`, or throws Error. The recorder is listening by then, and has one thread.
  // The functions below may be called only afterwards, unless the target is attached.
  virtual void start(const capture::SessionVariable& session) = 0;

  // These four are about the main process. The recording ends when it does.
  virtual pid_t pid() const = 0;
  virtual bool has_ended() = 0;
  // As from waitpid. Nothing until it has ended, or if the target cannot know.
  virtual std::optional<int> wait_status() const = 0;
  // It includes the children that the process waited for. Nothing until it has ended, or if it is unknown.
  virtual std::optional<Nanos> cpu_time() const = 0;

  // Whether the user has asked the target to end, for example by Ctrl-C.
  virtual bool was_interrupted() const = 0;

  // Whether the main process was running before. Then no other is recorded, and the three below matter.
  virtual bool is_attached() const { return false; }
  virtual Visit take_visit() { return {}; }
  // Whether the user has asked us to detach since the last call, and a descriptor that is readable if so.
  virtual bool take_request_to_detach() { return false; }
  virtual int request_fd() const { return -1; }

  // The likely causes and their remedies, for a recording that no process has joined.
  virtual std::string why_nothing_joined() const = 0;
};

}  // namespace jitscope::recorder
