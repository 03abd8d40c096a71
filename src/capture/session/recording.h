#pragma once

// Connects the API's events to a recording, whether the recorder or the program itself drains it. A process
// has at most one recording at a time.

#include <memory>
#include <string>

#include "capture/session/emitter.h"
#include "capture/transport/protocol.h"

namespace jitscope::capture {

// Returns null with errno set on failure.
std::unique_ptr<Emitter> create_emitter(size_t ring_size, const CallOptions& calls, Descriptor& memory);

// Sends the remembered metadata, replays kept code, and starts tracing calls if `calls` asks for that. The
// drain must already be running.
void begin_recording(Emitter& emitter, const CallOptions& calls, const Descriptor& memory);

// Closes the emitter and disconnects it. It may be called again, and without begin_recording.
void end_recording(Emitter& emitter);

format::Process describe_own_process(std::string_view runtime, std::string_view version);

}  // namespace jitscope::capture
