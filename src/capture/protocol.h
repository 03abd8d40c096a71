#pragma once

// How a process finds the recorder and talks to it: one message each on an abstract SOCK_SEQPACKET socket,
// which leaves no file behind and works for a child that changes its user or directory.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "format/descriptor.h"
#include "format/records.h"

namespace jitscope::capture {

// Holds Invitation::to_string().
constexpr const char* kSessionVariable = "JITSCOPE_SESSION";

constexpr size_t kDefaultRingSize = size_t{8} << 20;

struct Invitation {
  std::string socket_name;
  std::string token;  // Socket names are public; only the command's descendants know this.
  size_t ring_size = kDefaultRingSize;

  std::string to_string() const;
  static std::optional<Invitation> parse(std::string_view text);
};

// Holds CallOptions::to_string() if calls are to be traced.
constexpr const char* kCallsVariable = "JITSCOPE_CALLS";

struct CallOptions {
  bool enabled = false;
  bool timeline = false;
  bool system_clock = false;
  std::string globs;

  // Letters for the flags, a colon, and the globs; "" if not enabled.
  std::string to_string() const;
  static CallOptions parse(std::string_view text);
};

// Holds AllocationOptions::to_string() if allocations are to be recorded.
constexpr const char* kAllocationsVariable = "JITSCOPE_ALLOCS";

struct AllocationOptions {
  bool enabled = false;
  uint64_t interval = 0;  // If 0, objects are chosen with `probability`.
  double probability = 0;
  bool all = false;
  bool paused = false;  // Until StartSampling arrives.

  // The interval, the bits of the probability and the two flags, with commas between; "" if not enabled.
  std::string to_string() const;
  static AllocationOptions parse(std::string_view text);
};

// Holds TraceOptions::to_string() if the heap is to be traced.
constexpr const char* kTraceVariable = "JITSCOPE_EXACT";

struct TraceOptions {
  uint32_t every = 0;  // 0 if it is not.
  bool verify = false;

  // The number, and "v" to verify; "" if not enabled.
  std::string to_string() const;
  static TraceOptions parse(std::string_view text);
};

// The recorder's pid, and then a slash before each name from --program.
constexpr const char* kProgramsVariable = "JITSCOPE_PROGRAMS";

// Has a letter for each of these.
constexpr const char* kHeapVariable = "JITSCOPE_HEAP";
constexpr char kSnapshotAtExit = 'e';
constexpr char kSnapshotWithoutRoom = 'f';

// The first message of a connection. `attach` carries the channel's memory, and `snapshot` a pid.
struct Request {
  enum class Action : uint32_t { attach = 1, start = 2, stop = 3, snapshot = 4 };

  Action action = Action::attach;
  std::string token;
  format::Process process;
  JITSCOPE_FIELDS(action, token, process)
};

// Tells an attached process to start sampling. Closing the connection tells it to stop for good.
struct StartSampling {
  uint32_t hz = 0;
  bool wall = false;
  format::Sampler sampler = format::Sampler::perf_event;
  JITSCOPE_FIELDS(hz, wall, sampler)
};

// The answer to `start`, `stop` and `snapshot`.
struct Reply {
  bool ok = false;
  std::string message;
  JITSCOPE_FIELDS(ok, message)
};

// These return an empty descriptor with errno set on failure. Neither socket blocks.
Descriptor listen_on(std::string_view socket_name);
Descriptor connect_to(std::string_view socket_name);

bool send_bytes(const Descriptor& socket, std::string_view bytes, const Descriptor* attachment);

// Returns nothing once the peer has gone.
std::optional<std::string> receive_bytes(const Descriptor& socket, Descriptor* attachment);

template <class Message>
bool send_message(const Descriptor& socket, const Message& message, const Descriptor* attachment = nullptr) {
  std::string bytes;
  format::encode(bytes, message);
  return send_bytes(socket, bytes, attachment);
}

// Call when the socket is readable.
template <class Message>
std::optional<Message> receive_message(const Descriptor& socket, Descriptor* attachment = nullptr) {
  const auto bytes = receive_bytes(socket, attachment);
  Message message;
  return bytes && format::decode_record(*bytes, message) ? std::optional(message) : std::nullopt;
}

}  // namespace jitscope::capture
