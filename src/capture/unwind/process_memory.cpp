#include "capture/unwind/process_memory.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "arch/instructions.h"
#include "arch/machine.h"
#include "capture/session/own_tid.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): glibc's name.
extern "C" void* __libc_stack_end;

namespace jitscope::capture {
namespace {

constexpr uint64_t kMaxStackSize = uint64_t{1} << 30;

// This system call reads its argument before it rejects the invalid operation.
bool is_readable(uint64_t page) {
  const int saved_errno = errno;
  syscall(SYS_rt_sigprocmask, ~0, page, nullptr, sizeof(uint64_t));
  return std::exchange(errno, saved_errno) == EINVAL && page != 0;
}

}  // namespace

bool copy_through_kernel(uint64_t address, void* out, size_t size) {
  const iovec local{out, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  const long copied = syscall(SYS_process_vm_readv, own_tid(), &local, 1, &remote, 1, 0);
  if (copied >= 0 || errno == EFAULT) return copied == static_cast<long>(size);
  // A sandbox forbids that call.
  for (uint64_t offset = 0; offset < address % page_size() + size; offset += page_size()) {
    if (!is_readable(address - address % page_size() + offset)) return false;
  }
  copy_unchecked(out, address, size);
  return true;
}

bool ProcessMemory::read(uint64_t address, void* out, size_t size) {
  if (address >= mapped_.start && address < mapped_.end && size == sizeof(uint64_t) &&
      size <= mapped_.end - address) {
    const uint64_t word = load_unchecked(address);
    std::memcpy(out, &word, sizeof word);
    return true;
  }
  for (auto* target = static_cast<char*>(out); size > 0;) {
    const uint64_t offset = address % kLineSize;
    if (address - offset != line_address_) {
      line_address_ = kNoLine;
      if (!copy_through_kernel(address - offset, line_.data(), kLineSize)) return false;
      line_address_ = address - offset;
    }
    const size_t part = std::min(size, kLineSize - offset);
    std::memcpy(target, line_.data() + offset, part);
    target += part;
    address += part;
    size -= part;
  }
  return true;
}

// Only the thread itself walks its stack through this class, so it is stopped.
bool ProcessMemory::read_live(uint64_t address, void* out, size_t size) {
  if (address % page_size() + size > page_size()) return read(address, out, size);
  const uint64_t page = address - address % page_size();
  uint64_t& known = readable_pages_[page / page_size() % readable_pages_.size()];
  if (known != page + 1 && !is_readable(page)) return false;
  known = page + 1;
  copy_unchecked(out, address, size);
  return true;
}

uint64_t top_of_main_stack() { return reinterpret_cast<uint64_t>(__libc_stack_end); }

AddressRange OwnStack::mapped_from(uint64_t sp) {
  if (checked_.end == 0) {
    // glibc keeps a thread's control block at the top of its stack.
    const uint64_t top = gettid() == getpid() ? top_of_main_stack() : pthread_self();
    checked_ = {top, top};
  }
  if (sp >= checked_.end || checked_.end - sp > kMaxStackSize) return {};
  // Each page is probed once. The guard page ends the search if `sp` is on another stack.
  while (checked_.start > sp) {
    const uint64_t page = (checked_.start - 1) & ~(page_size() - 1);
    uint64_t word = 0;
    if (!copy_through_kernel(page, &word, sizeof word)) return {};
    checked_.start = page;
  }
  return {std::max(checked_.start, sp - kRedZone), checked_.end};
}

}  // namespace jitscope::capture
