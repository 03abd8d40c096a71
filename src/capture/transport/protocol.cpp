#include "capture/transport/protocol.h"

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

std::string SessionVariable::to_string(std::span<const std::string> programs) const {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string bytes;
  format::encode(bytes, std::bit_cast<uint64_t>(settings.allocations.probability));
  format::encode(bytes, settings);
  std::string text = socket_name + ',';
  for (const uint8_t byte : bytes) text += {kDigits[byte >> 4], kDigits[byte & 0xf]};
  text += ',';
  for (const std::string& name : programs) text += '/' + name.substr(name.rfind('/') + 1);
  return text;
}

std::optional<SessionVariable> SessionVariable::parse(std::string_view text) {
  const size_t comma = text.find(',');
  const size_t end = text.find(',', comma + 1);
  if (comma == std::string_view::npos || end == std::string_view::npos) return std::nullopt;
  std::string bytes;
  for (const char* digits = &text[comma + 1]; digits + 1 < &text[end]; digits += 2) {
    uint8_t byte = 0;
    if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) return std::nullopt;
    bytes.push_back(static_cast<char>(byte));
  }
  SessionVariable variable{std::string(text.substr(0, comma))};
  format::Decoder decoder(bytes);
  variable.settings.allocations.probability = std::bit_cast<double>(decoder.integer());
  const bool ok = format::decode_record(decoder.rest(), variable.settings) &&
                  !variable.settings.token.empty() && std::has_single_bit(variable.settings.ring_size);
  return ok ? std::optional(variable) : std::nullopt;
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
