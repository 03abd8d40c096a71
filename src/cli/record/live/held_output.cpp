#include "cli/record/live/held_output.h"

#include <fmt/core.h>

#include "base/error.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {

HeldOutput::HeldOutput() {
  std::array<int, 2> ends{};
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!nothing || pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: " + errno_text());
  pipe_ = Descriptor(ends[0]);
  const Descriptor entrance(ends[1]);
  fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (isatty(fd) != 0) terminals_[fd] = Descriptor(fcntl(fd, F_DUPFD_CLOEXEC, 0));
    if (terminals_[fd]) dup2(fd == STDIN_FILENO ? nothing.get() : entrance.get(), fd);
  }
}

HeldOutput::~HeldOutput() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (terminals_[fd]) dup2(terminals_[fd].get(), fd);
  }
  collect();
  print();
}

void HeldOutput::collect() {
  constexpr size_t kKept = 256U << 10;
  std::array<char, 65536> block;  // All that a pipe holds.
  const ssize_t size = read(pipe_.get(), block.data(), block.size());
  if (size > 0) text_.append(block.data(), size);
  if (text_.size() <= 2 * kKept) return;
  left_out_ += text_.size() - kKept;
  text_.erase(0, text_.size() - kKept);
}

void HeldOutput::print() {
  if (left_out_ > 0) {
    write_all(screen().get(), fmt::format("jitscope: the first {} of the command's output are left out\n",
                                          size_text(std::exchange(left_out_, 0))));
  }
  write_all(screen().get(), std::exchange(text_, {}));
}

}  // namespace jitscope::cli
