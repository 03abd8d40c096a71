#pragma once

// Connects the API's events to a recording, whoever drains it. A process has one at a time.

#include <memory>
#include <string>

#include "capture/session/emitter.h"
#include "capture/transport/protocol.h"

namespace jitscope::capture {

// Returns null with errno set on failure.
std::unique_ptr<Emitter> create_emitter(size_t ring_size, const CallOptions& calls, Descriptor& memory);

// Sends what the host said earlier, replays kept code, and starts tracing calls if `calls` asks for it. The
// drain must be running already.
void begin_recording(Emitter& emitter, const CallOptions& calls, const Descriptor& memory);

// Closes the emitter and disconnects it. It may be called again, and without begin_recording.
void end_recording(Emitter& emitter);

format::Process describe_own_process(std::string_view runtime, std::string_view version);

}  // namespace jitscope::capture
