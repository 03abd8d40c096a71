#include "capture/allocations/native_sampler.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

#include <cmath>
#include <new>

#include "arch/stack_frame.h"
#include "base/clock.h"
#include "capture/allocations/block_table.h"
#include "capture/allocations/split_mix.h"
#include "capture/allocations/stack_writer.h"
#include "capture/allocations/unseen_allocator.h"
#include "capture/sampling/cpu_sampler.h"
#include "capture/session/active_emitter.h"
#include "capture/session/own_tid.h"
#include "capture/session/threads.h"

namespace jitscope::capture {
namespace {

using format::AllocationHead;

// Ids are unique in a process. Those of the collector's objects count up from 1.
constexpr uint64_t kFirstBlockId = uint64_t{1} << 48;

struct NativeSampler {
  uint64_t interval = 0;  // These two are set before the wrappers get the hooks.
  BlockTable* blocks = nullptr;
  std::atomic<bool> is_paused = true;
  std::atomic<bool> was_full = false;
  std::atomic<uint64_t> next_id = kFirstBlockId;
};

constinit NativeSampler native;
SIGNAL_SAFE_THREAD_LOCAL SplitMix block_random;

using InSampler = ThreadFlag<NativeSampler>;

// The walk probes memory, and a record can wait for room. The caller of malloc must notice neither.
class Unnoticed {
 public:
  Unnoticed() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
  Unnoticed(const Unnoticed&) = delete;
  Unnoticed& operator=(const Unnoticed&) = delete;
  ~Unnoticed() {
    pthread_setcancelstate(cancel_state_, nullptr);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  int cancel_state_ = PTHREAD_CANCEL_ENABLE;
  InSampler in_sampler_;
};

void emit_block_event(format::ObjectEvent event, uint64_t id) {
  const ActiveEmitter emitter;
  if (!emitter) return;
  const Unnoticed unnoticed;
  struct {
    std::array<char, kMaxVarintSize> bytes;
    size_t size = 0;
    void push_back(char byte) { bytes[size++] = byte; }
  } ids;
  format::encode(ids, zigzag(id));
  emitter->emit_waiting(format::ObjectEvents{now(), event, {ids.bytes.data(), ids.size}});
}

void follow_block(const void* block, uint64_t id) {
  if (native.blocks->add(block, id)) return;
  emit_block_event(format::ObjectEvent::abandoned, id);
  const Unnoticed unnoticed;
  if (const ActiveEmitter emitter; emitter && !native.was_full.exchange(true)) {
    emitter->warn(
        "too many sampled native blocks are alive to follow them all, so lifetimes and leaks miss some; "
        "raise "
        "BYTES in --native-allocs=BYTES");
  }
}

size_t draw_countdown() {
  if (block_random.state == 0) block_random.state = now() * 0xd1342543de82ef95 + own_tid();
  return static_cast<size_t>(-std::log1p(-block_random.uniform()) * static_cast<double>(native.interval)) + 1;
}

void sample_block(const void* block, size_t size, const char* function, const void* frame,
                  const void* callers_sp) {
  // A muted thread is working for us, as on a heap snapshot.
  if (native.is_paused || InSampler::is_set() || is_helper_thread() || own_thread_muted() != Muted::no)
    return;
  const ActiveEmitter emitter;
  if (!emitter) return;
  const Unnoticed unnoticed;
  // The block that had this address was freed by a function that we do not wrap.
  if (const uint64_t stale = native.blocks->take(block))
    emit_block_event(format::ObjectEvent::abandoned, stale);

  const CallerRegisters caller = caller_of_frame(frame);
  const jitscope_allocation allocation{
      .probability = -std::expm1(-static_cast<double>(size) / static_cast<double>(native.interval)),
      .size = size,
      .flags = AllocationHead::kNative | AllocationHead::kSpaceUnknown,
      .type = {.type_name = {.utf8 = function}, .coarse = JITSCOPE_COARSE_OTHER},
      .pc = caller.pc,
      .sp = reinterpret_cast<uint64_t>(callers_sp),
      .fp = caller.fp};
  const StackWriter::Held writer = StackWriter::acquire();
  const auto stack = writer ? writer->walk(allocation, &*emitter) : std::nullopt;
  if (!stack) return emitter->drop_allocation();
  const uint64_t id = native.next_id.fetch_add(1, std::memory_order_relaxed);
  if (writer->emit(allocation, id, *stack, *emitter)) follow_block(block, id);
}

uint64_t take_block(const void* block) { return native.blocks->take(block); }

void settle_block(const void* block, uint64_t id, bool is_freed) {
  is_freed ? emit_block_event(format::ObjectEvent::freed, id) : follow_block(block, id);
}

constexpr MallocHooks kMallocHooks{draw_countdown, sample_block, take_block, settle_block};

}  // namespace

void start_native_sampling(Emitter& emitter, uint64_t interval, bool paused) {
  if (interval == 0) return;
  auto* link = static_cast<MallocLink*>(dlsym(RTLD_DEFAULT, JITSCOPE_MALLOC_LINK));
  const UnseenAllocator unseen = find_unseen_allocator(link);
  if (!unseen.warning.empty()) emitter.warn(unseen.warning);
  if (link == nullptr || unseen.replaces_malloc) return;
  void* memory = mmap(nullptr, sizeof(BlockTable), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return emitter.warn("native allocations are not recorded: there is no memory");
  madvise(memory, sizeof(BlockTable), MADV_NOHUGEPAGE);
  native.interval = interval;
  native.blocks = new (memory) BlockTable(link->sampled);
  StackRecorder::prepare();  // It takes the loader's lock, which a caller of malloc must not wait for.
  emitter.emit_waiting(format::NativeSampling{now(), !paused, interval});
  native.is_paused = paused;
  if (link->take_over_lookups != nullptr) link->take_over_lookups();
  __atomic_store_n(&link->hooks, &kMallocHooks, __ATOMIC_RELEASE);
}

void pause_native_sampling(bool paused) {
  const ActiveEmitter emitter;
  if (emitter && native.interval != 0 && native.is_paused.exchange(paused) != paused)
    emitter->emit_waiting(format::NativeSampling{now(), !paused, native.interval});
}

}  // namespace jitscope::capture
