#include "capture/output/stream.h"

#include <cstdio>

#include "capture/session/thread_flag.h"

namespace jitscope::capture {
namespace {

using InCallback = ThreadFlag<Stream>;

template <class Callback, class... Arguments>
int call_host(Callback callback, Arguments... arguments) {
  const InCallback in_callback;
  const int result = callback(arguments...);
  return result >= 0 ? result : EIO;  // Such as the -1 of a system call.
}

}  // namespace

bool is_in_stream_callback() { return InCallback::is_set(); }

Stream::Stream(const Destination& destination, std::string_view folder, std::string_view name,
               Earlier earlier)
    : streams_(destination.streams), name_(destination.prefix + std::string(name)) {
  if (streams_.open == nullptr) {
    if (destination.prefix.empty()) name_.insert(0, folder);
    open_file(earlier);
  } else if (const int error = call_host(streams_.open, streams_.context, name_.c_str(), &handle_)) {
    fail(error, "open");
  }
  is_open_ = true;
}

Stream::~Stream() {
  try {
    close();
  } catch (const std::exception&) {
    // Only an output that has failed already leaves its stream open.
  }
}

void Stream::open_file(Earlier earlier) {
  constexpr int kFlags = O_CLOEXEC | O_NOCTTY;
  struct stat status {};
  const bool exists = lstat(name_.c_str(), &status) == 0;
  if (earlier == Earlier::replace) {
    // These live in /tmp, where another user could have put a link.
    if (exists && unlink(name_.c_str()) != 0) fail(errno, "replace");
    file_ = Descriptor(open(name_.c_str(), kFlags | O_RDWR | O_CREAT | O_EXCL, 0600));
  } else {
    const bool has_content = exists && S_ISREG(status.st_mode) && status.st_size > 0;
    if (has_content && std::rename(name_.c_str(), (name_ + ".old").c_str()) != 0) fail(errno, "replace");
    file_ = Descriptor(
        open(name_.c_str(),
             kFlags | (exists && !S_ISREG(status.st_mode) ? O_WRONLY : O_RDWR) | O_CREAT | O_TRUNC, 0600));
  }
  if (!file_ || fstat(file_.get(), &identity_) != 0) fail(errno, "open");
}

// A program that closes all its descriptors may have given the number to a file of its own.
void Stream::check_descriptor() {
  struct stat status {};
  if (fstat(file_.get(), &status) == 0 && status.st_dev == identity_.st_dev &&
      status.st_ino == identity_.st_ino)
    return;
  file_.release();
  is_open_ = false;
  fail(EBADF, "write");
}

void Stream::write(std::string_view bytes) {
  if (streams_.write == nullptr) {
    check_descriptor();
    if (!write_all(file_.get(), bytes)) fail(errno, "write");
  } else if (const int error = call_host(streams_.write, handle_, bytes.data(), bytes.size())) {
    fail(error, "write");
  }
}

void Stream::close() {
  if (!std::exchange(is_open_, false)) return;
  if (streams_.close == nullptr) {
    check_descriptor();
    if (::close(file_.release()) != 0) fail(errno, "close");
  } else if (const int error = call_host(streams_.close, handle_)) {
    fail(error, "close");
  }
}

void Stream::fail(int error, const char* action) const {
  throw std::system_error(error, std::generic_category(), std::string("cannot ") + action + ' ' + name_);
}

}  // namespace jitscope::capture
