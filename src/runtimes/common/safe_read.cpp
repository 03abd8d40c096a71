#include "common/safe_read.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>

namespace jitscope::runtimes {

bool try_read(uint64_t address, void* out, size_t size) {
  // A pipe reports a bad address like process_vm_readv does, and no sandbox forbids it.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return false;
  const auto expected = static_cast<ssize_t>(size);
  const bool ok = write(ends[1], reinterpret_cast<const void*>(address), size) == expected &&
                  read(ends[0], out, size) == expected;
  close(ends[0]);
  close(ends[1]);
  return ok;
}

}  // namespace jitscope::runtimes
