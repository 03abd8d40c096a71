#include "capture/transport/channel.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <bit>
#include <cstddef>

#include "arch/machine.h"
#include "capture/transport/call_table.h"

// NOLINTNEXTLINE(readability-identifier-naming): ThreadSanitizer's name.
extern "C" __attribute__((weak, visibility("default"))) void AnnotateBenignRaceSized(
    const char* file, int line, const volatile void* memory, size_t size, const char* description);

namespace jitscope::capture {
namespace {

// The call table is mapped by itself, so it must start on a page.
size_t state_size() { return page_size(); }
static_assert(sizeof(ChannelState) <= kMinPageSize);

std::span<char> map_shared(const Descriptor& memory, size_t offset, size_t size) {
  void* mapping =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), static_cast<off_t>(offset));
  return mapping != MAP_FAILED ? std::span(static_cast<char*>(mapping), size) : std::span<char>();
}

// In a program that is built with it, ThreadSanitizer sees our calls of memcpy, but not the atomic operations
// that order them. It would report a race when a second thread writes where another once did.
void hide_from_thread_sanitizer([[maybe_unused]] std::span<char> memory) {
#ifndef __SANITIZE_THREAD__
  if (AnnotateBenignRaceSized != nullptr)
    AnnotateBenignRaceSized("", 0, memory.data(), memory.size(), "jitscope");
#endif
}

}  // namespace

void ChannelState::update_cpu_time(Nanos reading) {
  if (const Nanos uncounted = uncounted_cpu; uncounted != 0 && reading > uncounted + cpu_time)
    cpu_time = reading - uncounted;
}

void ChannelState::call_recorder() {
  if (drain_at.exchange(0) == 0) return;
  is_recorder_wanted = 1;
  control_bell.ring();
}

Channel::Channel(std::span<char> mapping, size_t ring_size)
    : mapping_(mapping), ring_(state().cursors, mapping.subspan(state_size(), ring_size)) {}

Channel::~Channel() { munmap(mapping_.data(), mapping_.size()); }

std::unique_ptr<Channel> Channel::create(size_t ring_size, Descriptor& memory, bool with_calls) {
  // `ulimit -f` applies to memory files too, and exceeding it would kill the program with SIGXFSZ.
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (with_calls) ring_size = std::max(ring_size, page_size());  // The table follows the ring.
  size_t blocks = CallTable::kMaxBlocks;
  const auto size = [&] { return state_size() + ring_size + (with_calls ? CallTable::size_for(blocks) : 0); };
  for (; size() > limit.rlim_cur; ring_size /= 2, blocks /= 2) {
    errno = EFBIG;
    if (ring_size < 2 * state_size()) return nullptr;
  }
  memory = Descriptor(memfd_create("jitscope", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!memory || ftruncate(memory.get(), static_cast<off_t>(size())) != 0 ||
      fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0) {
    return nullptr;
  }
  auto channel = map(memory, size(), ring_size);
  if (channel) channel->state().ring_size = ring_size;
  return channel;
}

std::unique_ptr<Channel> Channel::open(const Descriptor& memory) {
  struct stat status {};
  uint64_t ring_size = 0;
  const int seals = fcntl(memory.get(), F_GET_SEALS);
  if (seals < 0 || fstat(memory.get(), &status) != 0 ||
      pread(memory.get(), &ring_size, sizeof ring_size, offsetof(ChannelState, ring_size)) < 0) {
    return nullptr;
  }
  const auto size = static_cast<size_t>(status.st_size);
  // Memory that could shrink would let the other side raise SIGBUS here.
  if ((seals & F_SEAL_SHRINK) == 0 || !std::has_single_bit(ring_size) || ring_size < kMinPageSize ||
      state_size() + ring_size > size) {
    errno = EINVAL;
    return nullptr;
  }
  return map(memory, size, ring_size);
}

std::unique_ptr<Channel> Channel::map(const Descriptor& memory, size_t size, size_t ring_size) {
  const std::span<char> mapping = map_shared(memory, 0, size);
  if (mapping.empty()) return nullptr;
  madvise(mapping.data(), size, MADV_DONTFORK);
  hide_from_thread_sanitizer(mapping);
  return std::unique_ptr<Channel>(new Channel(mapping, ring_size));
}

std::span<char> Channel::call_table() const {
  const std::span<char> rest = mapping_.subspan(state_size() + ring_.capacity());
  return rest.size() >= sizeof(CallTable) ? rest : std::span<char>();
}

std::span<char> Channel::map_call_table(const Descriptor& memory) const {
  return map_shared(memory, state_size() + ring_.capacity(), call_table().size());
}

}  // namespace jitscope::capture
