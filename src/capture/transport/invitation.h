#pragma once

// How a recorder that attaches to a running process hands it the session. The thread that the recorder has
// started there owns one end of a socket pair, and receives these messages on it:
//
//   1. one byte, with a memory file that holds libjitscope;
//   2. an Invitation, with the socket of the recording;
//   3. one byte, with a memory file that holds the agent if the Invitation names one.
//
// The thread answers once, in plain text: kAccepted, or why the process cannot be recorded.

#include <string>
#include <string_view>

#include "capture/transport/protocol.h"

namespace jitscope::capture {

constexpr std::string_view kAccepted = "accepted";

// The kernel's path for one of our libraries in a memory file, up to the library's own name.
constexpr std::string_view kSentLibraryPath = "/memfd:jitscope:";

struct Invitation {
  std::string release;  // Of the recorder. It stays first, since the process may hold another release.
  std::string session;  // A SessionVariable.
  std::string agent;    // The runtime whose agent follows, or "".
  std::string engine;   // A library whose symbols the agent needs, or "".
  std::string refusal;  // Why the process's runtime gets no agent, or "".
  JITSCOPE_FIELDS(release, session, agent, engine, refusal)
};

}  // namespace jitscope::capture
