#pragma once

// How `start`, `stop` and `snapshot` find the recorder of a process.

#include <sys/socket.h>
#include <sys/types.h>

#include <optional>
#include <string>

#include "capture/transport/protocol.h"

namespace jitscope::recorder {

// For this process as a recorder. The socket's name holds our pid, and a random part so that nobody can
// take it first.
capture::SessionVariable make_session();

std::optional<ucred> peer_of(const Descriptor& socket);

// `pid` is a `jitscope record`, or a process below one. Returns the recorder's answer, and throws Error if
// there is none or it is a refusal.
std::string control_recording(pid_t pid, capture::Request::Action action);

}  // namespace jitscope::recorder
