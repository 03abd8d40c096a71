#include "capture/protocol.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstring>

namespace jitscope::capture {
namespace {

constexpr size_t kMaxMessageSize = 32U << 10;

using Operation = int (*)(int, const sockaddr*, socklen_t);

Descriptor open_socket(std::string_view name, Operation operation) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t size = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  Descriptor result(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (result && operation(result.get(), reinterpret_cast<const sockaddr*>(&address),
                          offsetof(sockaddr_un, sun_path) + 1 + size) != 0) {
    result.reset();
  }
  return result;
}

struct alignas(cmsghdr) Attachment {
  std::array<char, CMSG_SPACE(sizeof(int))> bytes{};
};

}  // namespace

std::string Invitation::to_string() const {
  return socket_name + ',' + token + ',' + std::to_string(ring_size);
}

std::optional<Invitation> Invitation::parse(std::string_view text) {
  const size_t first = text.find(',');
  const size_t last = text.rfind(',');
  if (first == last) return std::nullopt;
  Invitation invitation{std::string(text.substr(0, first)),
                        std::string(text.substr(first + 1, last - first - 1)), 0};
  std::from_chars(text.data() + last + 1, text.data() + text.size(), invitation.ring_size);
  return std::has_single_bit(invitation.ring_size) ? std::optional(invitation) : std::nullopt;
}

std::string CallOptions::to_string() const {
  return enabled ? std::string(timeline ? "t" : "") + (system_clock ? "s:" : ":") + globs : "";
}

CallOptions CallOptions::parse(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {};
  return {true, text.find('t') < colon, text.find('s') < colon, std::string(text.substr(colon + 1))};
}

std::string AllocationOptions::to_string() const {
  if (!enabled) return {};
  return std::to_string(interval) + ',' + std::to_string(std::bit_cast<uint64_t>(probability)) +
         (all ? ",1" : ",0") + (paused ? ",1" : ",0");
}

AllocationOptions AllocationOptions::parse(std::string_view text) {
  std::array<uint64_t, 4> numbers{};
  for (uint64_t& number : numbers) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc()) return {};
    text.remove_prefix(std::min<size_t>(end - text.data() + 1, text.size()));
  }
  return {true, numbers[0], std::bit_cast<double>(numbers[1]), numbers[2] != 0, numbers[3] != 0};
}

std::string TraceOptions::to_string() const {
  return every != 0 ? std::to_string(every) + (verify ? "v" : "") : "";
}

TraceOptions TraceOptions::parse(std::string_view text) {
  TraceOptions options{.verify = text.ends_with('v')};
  std::from_chars(text.data(), text.data() + text.size(), options.every);
  return options;
}

Descriptor listen_on(std::string_view socket_name) {
  Descriptor result = open_socket(socket_name, bind);
  if (result && listen(result.get(), SOMAXCONN) != 0) result.reset();
  return result;
}

Descriptor connect_to(std::string_view socket_name) { return open_socket(socket_name, connect); }

bool send_bytes(const Descriptor& socket, std::string_view bytes, const Descriptor* attachment) {
  iovec content{const_cast<char*>(bytes.data()), bytes.size()};
  msghdr message{.msg_iov = &content, .msg_iovlen = 1};
  Attachment control;
  if (attachment != nullptr) {
    message.msg_control = control.bytes.data();
    message.msg_controllen = control.bytes.size();
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    *header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    const int fd = attachment->get();
    std::memcpy(CMSG_DATA(header), &fd, sizeof fd);
  }
  return sendmsg(socket.get(), &message, MSG_NOSIGNAL) >= 0;
}

std::optional<std::string> receive_bytes(const Descriptor& socket, Descriptor* attachment) {
  std::string bytes(kMaxMessageSize, '\0');
  iovec content{bytes.data(), bytes.size()};
  Attachment control;
  msghdr message{.msg_iov = &content, .msg_iovlen = 1};
  if (attachment != nullptr) {
    message.msg_control = control.bytes.data();
    message.msg_controllen = CMSG_LEN(sizeof(int));
  }
  const ssize_t size = recvmsg(socket.get(), &message, MSG_CMSG_CLOEXEC);
  if (size <= 0) return std::nullopt;
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (attachment != nullptr && header != nullptr && header->cmsg_type == SCM_RIGHTS) {
    int fd = -1;
    std::memcpy(&fd, CMSG_DATA(header), sizeof fd);
    *attachment = Descriptor(fd);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace jitscope::capture
