#include "capture/channel.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <bit>

namespace jitscope::capture {
namespace {

constexpr size_t kStateSize = 4096;
static_assert(sizeof(ChannelState) <= kStateSize);

}  // namespace

Channel::Channel(std::span<char> mapping)
    : mapping_(mapping), ring_(state().cursors, mapping.subspan(kStateSize)) {}

Channel::~Channel() { munmap(mapping_.data(), mapping_.size()); }

std::unique_ptr<Channel> Channel::create(size_t ring_size, Descriptor& memory) {
  // `ulimit -f` applies to memory files too, and exceeding it would kill the program with SIGXFSZ.
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  while (kStateSize + ring_size > limit.rlim_cur) {
    ring_size /= 2;
    errno = EFBIG;
    if (ring_size < kStateSize) return nullptr;
  }
  memory = Descriptor(memfd_create("jitscope", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!memory || ftruncate(memory.get(), static_cast<off_t>(kStateSize + ring_size)) != 0 ||
      fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0) {
    return nullptr;
  }
  return open(memory);
}

std::unique_ptr<Channel> Channel::open(const Descriptor& memory) {
  struct stat status {};
  const int seals = fcntl(memory.get(), F_GET_SEALS);
  if (seals < 0 || fstat(memory.get(), &status) != 0) return nullptr;
  const auto size = static_cast<size_t>(status.st_size);
  // Memory that could shrink would let the other side raise SIGBUS here.
  if ((seals & F_SEAL_SHRINK) == 0 || size < 2 * kStateSize || !std::has_single_bit(size - kStateSize)) {
    errno = EINVAL;
    return nullptr;
  }
  void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (mapping == MAP_FAILED) return nullptr;
  madvise(mapping, size, MADV_DONTFORK);
  return std::unique_ptr<Channel>(new Channel({static_cast<char*>(mapping), size}));
}

}  // namespace jitscope::capture
