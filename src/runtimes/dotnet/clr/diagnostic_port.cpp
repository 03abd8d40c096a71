#include "dotnet/clr/diagnostic_port.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>
#include <filesystem>

#include "base/descriptor.h"
#include "dotnet/clr/profiler.h"

namespace jitscope::dotnet {
namespace {

using std::string_view_literals::operator""sv;

constexpr std::string_view kMagic = "DOTNET_IPC_V1\0"sv;
constexpr size_t kMessageHeaderSize = kMagic.size() + 3 * sizeof(uint16_t);

enum class Command : uint16_t { attach_profiler = 0x0103, stop_tracing = 0x0102, start_tracing = 0x0202 };

template <class... Values>
std::string packed(Values... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

std::string packed_text(std::string_view ascii) {
  std::string bytes = packed<uint32_t>(ascii.size() + 1);
  for (const char letter : ascii) bytes += packed<char16_t>(letter);
  return bytes + packed(u'\0');
}

// The address of the socket on which the runtime listens. Its file may have the name of an earlier process's.
bool find_diagnostic_port(sockaddr_un& address) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int file = std::stoi(entry.path().filename());
    socklen_t size = sizeof address - 1;
    address = {};
    if (getsockname(file, reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
        address.sun_family == AF_UNIX && std::strstr(address.sun_path, "/dotnet-diagnostic-") != nullptr)
      return true;
  }
  return false;
}

// Each request has a connection of its own, which brings the answer.
Descriptor request(Command command, const std::string& body) {
  const std::string message = std::string(kMagic) + packed<uint16_t>(kMessageHeaderSize + body.size()) +
                              packed(command, uint16_t{0}) + body;
  Descriptor port(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{};
  if (!find_diagnostic_port(address) ||
      connect(port.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      send(port.get(), message.data(), message.size(), MSG_NOSIGNAL) < 0)
    port.reset();
  return port;
}

std::string receive_all(const Descriptor& port) {
  std::string bytes;
  std::array<char, 16384> buffer;
  for (ssize_t size = 0; (size = recv(port.get(), buffer.data(), buffer.size(), 0)) > 0;)
    bytes.append(buffer.data(), size);
  return bytes;
}

}  // namespace

void load_profiler_now() {
  constexpr uint32_t kTimeoutMs = 5000;
  constexpr uint32_t kNoData = 0;
  receive_all(request(Command::attach_profiler,
                      packed(kTimeoutMs, kProfilerId) + packed_text(agent_path()) + packed(kNoData)));
}

// The rundown comes at the end of a trace, so this starts one of a provider that does not exist.
std::string request_rundown() {
  constexpr uint32_t kMostMegabytes = 1024;
  constexpr uint32_t kNettrace = 1;
  const std::string provider = packed<uint64_t, uint32_t>(0, 0) + packed_text("jitscope") + packed_text("");
  const Descriptor trace =
      request(Command::start_tracing, packed(kMostMegabytes, kNettrace, uint32_t{1}) + provider);
  std::string answer(kMessageHeaderSize + sizeof(uint64_t), 0);
  if (recv(trace.get(), answer.data(), answer.size(), MSG_WAITALL) != std::ssize(answer)) return {};
  const Descriptor stop = request(Command::stop_tracing, answer.substr(kMessageHeaderSize));
  if (!stop) return {};
  std::string bytes = receive_all(trace);
  receive_all(stop);
  return bytes;
}

}  // namespace jitscope::dotnet
