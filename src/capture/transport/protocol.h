#pragma once

// The protocol between a profiled process and the recorder. The process gets all its settings as one
// SessionSettings message in an environment variable. It then connects to an abstract SOCK_SEQPACKET socket,
// which leaves no file behind, and which still works after a child changes its user or directory.

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "format/records.h"

namespace jitscope::capture {

constexpr size_t kDefaultRingSize = size_t{8} << 20;

struct CallOptions {
  bool enabled = false;
  bool timeline = false;
  bool system_clock = false;
  std::string globs;
  bool counts_only = false;
  JITSCOPE_FIELDS(enabled, timeline, system_clock, globs, counts_only)
};

struct AllocationOptions {
  bool enabled = false;
  uint64_t interval = 0;  // If 0, objects are chosen with `probability`.
  double probability = 0;
  bool all = false;
  bool paused = false;                             // Until sampling starts.
  JITSCOPE_FIELDS(enabled, interval, all, paused)  // SessionVariable adds the probability.
};

struct TraceOptions {
  uint32_t every = 0;  // 0 if the heap is not traced.
  bool verify = false;
  JITSCOPE_FIELDS(every, verify)
};

// Tells an attached process to start sampling. Closing the connection tells it to stop for good.
struct StartSampling {
  uint32_t hz = 0;
  bool wall = false;
  format::Sampler sampler = format::Sampler::perf_event;
  JITSCOPE_FIELDS(hz, wall, sampler)
};

// All that a process needs to join a recording.
struct SessionSettings {
  std::string token;  // Socket names are public; only the command's descendants know this.
  size_t ring_size = kDefaultRingSize;
  StartSampling sampling;  // With an `hz` of 0, the process waits for one on the socket.
  CallOptions calls;
  AllocationOptions allocations;
  TraceOptions trace;
  bool snapshot_at_exit = false;
  bool snapshot_without_room = false;
  bool awaiters = false;
  uint64_t native_interval = 0;  // 0 if malloc is not sampled.
  JITSCOPE_FIELDS(token, ring_size, sampling, calls, allocations, trace, snapshot_at_exit,
                  snapshot_without_room, awaiters, native_interval)
};

// The value of the session variable; see injection/environment.h.
struct SessionVariable {
  std::string socket_name;
  SessionSettings settings;

  // `programs` are those of --program. Only the preload reads them.
  std::string to_string(std::span<const std::string> programs) const;
  static std::optional<SessionVariable> parse(std::string_view text);
};

// The first message of a connection. `attach` carries the channel's memory, and `snapshot` a pid.
struct Request {
  enum class Action : uint32_t { attach = 1, start = 2, stop = 3, snapshot = 4, finish = 5 };

  Action action = Action::attach;
  std::string token;
  format::Process process;
  Nanos start_up_cpu = 0;    // What the process has used so far.
  uint32_t main_thread = 0;  // As the process sees it, like the ids in its samples.
  JITSCOPE_FIELDS(action, token, process, start_up_cpu, main_thread)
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
