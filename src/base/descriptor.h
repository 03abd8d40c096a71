#pragma once

// File descriptors, and reading or writing all of a file. These report failure through errno.

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace jitscope {

// Owns a file descriptor. Closing it leaves errno unchanged.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { reset(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  int release() { return std::exchange(fd_, -1); }
  void reset() {
    const int saved = errno;
    if (fd_ >= 0) close(release());
    errno = saved;
  }

 private:
  int fd_ = -1;
};

// Returns false with errno set if not all bytes could be written.
inline bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

// Returns nothing, with errno set, on failure.
inline std::optional<std::string> read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string content;
  std::array<char, 16384> block;
  for (;;) {
    const ssize_t size = read(file.get(), block.data(), block.size());
    if (size == 0) return content;
    if (size < 0 && errno != EINTR) return std::nullopt;
    if (size > 0) content.append(block.data(), size);
  }
}

}  // namespace jitscope
