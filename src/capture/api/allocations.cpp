// Sampled objects, on their way to the recording and to the host's watcher.

#include <mutex>
#include <span>

#include "arch/stack_frame.h"
#include "base/clock.h"
#include "base/immortal.h"
#include "capture/allocations/rate.h"
#include "capture/allocations/stack_writer.h"
#include "capture/allocations/type_text.h"
#include "capture/api/api.h"
#include "capture/api/process.h"
#include "capture/session/active_emitter.h"

namespace jitscope::api {
namespace {

using namespace capture;
using format::ObjectEvent;

constexpr uint32_t kAllocationFlags = 2 * JITSCOPE_NOT_FOLLOWED - 1;

struct Watcher {
  jitscope_object_callback callback;
  void* context;
};

using Watching = ThreadFlag<Watcher>;

constinit Immortal<std::mutex> watcher_mutex;
constinit std::atomic<const Watcher*> watcher = nullptr;
constinit GracePeriod watcher_calls;
constinit std::atomic<uint64_t> last_id = 0;

bool is_watched() { return watcher.load(std::memory_order_relaxed) != nullptr && !Watching::is_set(); }

void tell_watcher(jitscope_object_event event) {
  if (!is_watched() || event.id == 0) return;
  const GracePeriod::Reader guard(watcher_calls);
  const Watcher* current = watcher;
  const Watching watching;
  event.struct_size = sizeof event;
  if (current != nullptr) current->callback(current->context, &event);
}

// `emit` returns false if a record was lost.
template <class Emit>
jitscope_status record(Emit emit) {
  if (records_objects()) {
    if (const ActiveEmitter emitter; emitter) return emit(*emitter) ? JITSCOPE_OK : JITSCOPE_LOST;
  }
  return is_watched() ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
}

// Packs ids into as few records as fit any ring.
class EventBatch {
 public:
  EventBatch(Emitter& emitter, ObjectEvent event) : emitter_(emitter), event_(event) {}

  void add(uint64_t id) {
    if (id == 0) return;
    if (size_ + kMaxVarintSize > bytes_.size()) flush();
    format::encode(*this, zigzag(id - std::exchange(last_, id)));
  }

  // Returns false if any record was lost.
  bool flush() {
    if (size_ > 0 && !emitter_.emit_waiting(format::ObjectEvents{now(), event_, {bytes_.data(), size_}}))
      ok_ = false;
    size_ = 0;
    last_ = 0;
    return ok_;
  }

  void push_back(char byte) { bytes_[size_++] = byte; }

 private:
  Emitter& emitter_;
  ObjectEvent event_;
  std::array<char, 1024> bytes_;
  size_t size_ = 0;
  uint64_t last_ = 0;
  bool ok_ = true;
};

jitscope_status report_ends(const uint64_t* ids, size_t count, jitscope_object_event_type type,
                            ObjectEvent event) {
  if (ids == nullptr && count > 0) return JITSCOPE_INVALID_ARGUMENT;
  if (is_watched()) {
    for (const uint64_t id : std::span(ids, count)) tell_watcher({.type = type, .id = id});
  }
  return record([&](Emitter& emitter) {
    EventBatch batch(emitter, event);
    for (const uint64_t id : std::span(ids, count)) batch.add(id);
    return batch.flush();
  });
}

// Nothing if it is invalid.
std::optional<Rate> read_rate(const jitscope_sampling* sampling) {
  const Rate rate = read_struct(sampling);
  return sampling == nullptr || (rate && is_valid(*rate)) ? std::optional<Rate>(std::in_place, rate)
                                                          : std::nullopt;
}

bool is_valid(const jitscope_allocation& allocation) {
  return allocation.probability >= kLeastProbability && allocation.probability <= 1 &&
         (allocation.flags & ~kAllocationFlags) == 0 &&
         (allocation.functions != nullptr || allocation.function_count == 0);
}

jitscope_status take(const jitscope_allocation& allocation, uint64_t& id) {
  const StackWriter::Held writer = StackWriter::acquire();
  const uint64_t next = last_id.fetch_add(1, std::memory_order_relaxed) + 1;
  std::optional<Unwinder::Stack> stack;
  jitscope_status status = JITSCOPE_NOT_RECORDING;
  if (const ActiveEmitter emitter; emitter && records_allocations()) {
    if (writer) stack = writer->walk(allocation, &*emitter);
    if (!stack) emitter->drop_allocation();
    status = stack && writer->emit(allocation, next, *stack, *emitter) ? JITSCOPE_OK : JITSCOPE_LOST;
  }
  if (status == JITSCOPE_OK) id = next;
  if (!is_watched()) return status;

  if (writer && !stack) stack = writer->walk(allocation, nullptr);
  id = next;
  tell_watcher({.type = JITSCOPE_OBJECT_ALLOCATED,
                .id = id,
                .allocation = &allocation,
                .object_type = &allocation.type,
                .stack = stack ? stack->frames.data() : nullptr,
                .stack_size = stack ? stack->frames.size() : 0});
  return status == JITSCOPE_LOST ? status : JITSCOPE_OK;
}

}  // namespace

jitscope_status record_allocations(const jitscope_sampling* sampling) {
  const auto rate = read_rate(sampling);
  if (!rate) return JITSCOPE_INVALID_ARGUMENT;
  return is_in_callback() ? JITSCOPE_BUSY : set_recorded_rate(*rate);
}

jitscope_status get_sampling(jitscope_sampling* sampling) {
  if (sampling == nullptr || sampling->struct_size < sizeof *sampling) return JITSCOPE_INVALID_ARGUMENT;
  Rate rate = current_rate();
  if (!rate) return JITSCOPE_NOT_RECORDING;
  rate->struct_size = sampling->struct_size;
  *sampling = *rate;
  return JITSCOPE_OK;
}

jitscope_status watch_allocations(const jitscope_sampling* sampling, jitscope_object_callback callback,
                                  void* context) {
  const auto rate = read_rate(sampling);
  if (!rate || (*rate && callback == nullptr)) return JITSCOPE_INVALID_ARGUMENT;
  if (Watching::is_set()) return JITSCOPE_BUSY;
  return guarded([&] {
    const std::lock_guard lock(*watcher_mutex);
    const Watcher* current = watcher;
    if (*rate) {
      if (current != nullptr && (current->callback != callback || current->context != context))
        return JITSCOPE_BUSY;
      if (current == nullptr) watcher = new Watcher{callback, context};
      set_watched_rate(*rate);
      return JITSCOPE_OK;
    }
    set_watched_rate({});
    watcher = nullptr;
    while (!await_readers(watcher_calls)) {
    }
    delete current;
    return JITSCOPE_OK;
  });
}

jitscope_sampler* sampler_create() {
  try {
    return create_sampler();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void sampler_destroy(jitscope_sampler* sampler) { destroy_sampler(sampler); }

double sampler_expired(jitscope_sampler* sampler, uint64_t size) { return decide(*sampler, size); }

jitscope_status object_allocated(const jitscope_allocation* allocation, uint64_t* id) {
  if (id != nullptr) *id = 0;
  if (Watching::is_set() || (!records_allocations() && !is_watched())) return JITSCOPE_NOT_RECORDING;
  auto given = read_struct(allocation);
  if (!given || !is_valid(*given)) return JITSCOPE_INVALID_ARGUMENT;
  if (given->pc == 0) {
    const CallerRegisters caller = caller_of_frame(__builtin_frame_address(0));
    given->pc = caller.pc;
    given->sp = reinterpret_cast<uint64_t>(__builtin_dwarf_cfa());
    given->fp = caller.fp;
  }
  const int saved_errno = errno;  // The walk probes memory, in the middle of whatever allocates.
  uint64_t taken = 0;
  const jitscope_status status = take(*given, taken);
  errno = saved_errno;
  if (id != nullptr) *id = taken;
  return status;
}

jitscope_status object_typed(uint64_t id, const jitscope_object_type* type) {
  if (type == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  tell_watcher({.type = JITSCOPE_OBJECT_TYPED, .id = id, .object_type = type});
  return record([&](Emitter& emitter) {
    return id == 0 || emitter.emit_waiting(format::ObjectTyped{id, TypeText(*type).view()});
  });
}

jitscope_status objects_moved(const jitscope_move* moves, size_t count) {
  if (moves == nullptr && count > 0) return JITSCOPE_INVALID_ARGUMENT;
  if (is_watched()) {
    for (const jitscope_move& move : std::span(moves, count))
      tell_watcher({.type = JITSCOPE_OBJECT_MOVED, .id = move.id, .move = &move});
  }
  return record([&](Emitter& emitter) {
    EventBatch inside(emitter, ObjectEvent::moved_in_nursery);
    EventBatch outside(emitter, ObjectEvent::moved_outside_nursery);
    for (const jitscope_move& move : std::span(moves, count))
      (move.in_nursery != 0 ? inside : outside).add(move.id);
    const bool ok = inside.flush();
    return outside.flush() && ok;
  });
}

jitscope_status objects_freed(const uint64_t* ids, size_t count) {
  return report_ends(ids, count, JITSCOPE_OBJECT_FREED, ObjectEvent::freed);
}

jitscope_status objects_abandoned(const uint64_t* ids, size_t count) {
  return report_ends(ids, count, JITSCOPE_OBJECT_ABANDONED, ObjectEvent::abandoned);
}

jitscope_status heap_collected(uint32_t heap, int is_full) {
  return record([&](Emitter& emitter) {
    return emitter.emit_waiting(format::HeapCollected{now(), heap, is_full != 0});
  });
}

jitscope_status heap_marking_started(uint32_t heap) {
  return record([&](Emitter& emitter) { return emitter.emit_waiting(format::MarkingStarted{now(), heap}); });
}

void forget_watcher_calls_after_fork() {
  watcher_mutex.start_afresh();
  if (!Watching::is_set()) watcher_calls.forget_readers();
}

}  // namespace jitscope::api
