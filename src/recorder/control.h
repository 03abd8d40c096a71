#pragma once

// Names the recorder's socket, and lets `jitscope start`, `stop` and `snapshot` find the recorder of a
// process.

#include <sys/socket.h>
#include <sys/types.h>

#include <optional>
#include <string>

#include "capture/transport/protocol.h"

namespace jitscope::recorder {

// Makes a session for this process to record. The socket's name holds our pid, and a random part so that
// nobody can take the name first. It ends with the pid of the process that we attach to, if there is one.
capture::SessionVariable make_session(pid_t attached = 0);

// Whether control_recording would find a recorder.
bool is_being_recorded(pid_t pid);

std::optional<ucred> peer_of(const Descriptor& socket);

// `pid` is a `jitscope record`, one of its descendants, or a process that it is attached to. Returns the
// recorder's answer. Throws Error if the recorder refuses or does not answer.
std::string control_recording(pid_t pid, capture::Request::Action action);

}  // namespace jitscope::recorder
