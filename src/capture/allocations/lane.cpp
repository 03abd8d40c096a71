#include "capture/allocations/lane.h"

#include <algorithm>
#include <new>

#include "capture/allocations/type_text.h"
#include "capture/clock.h"
#include "capture/code/live_code.h"
#include "capture/own_tid.h"
#include "capture/process_memory.h"

namespace jitscope::capture {
namespace {

struct Slot {
  std::atomic<bool> is_busy = false;
  Lane* lane = nullptr;  // Never freed.
};

constinit std::array<Slot, format::RawAllocation::kLanes> slots;

// A thread tries its last lane first, whose last stack is the most like its next.
SIGNAL_SAFE_THREAD_LOCAL uint32_t last_lane = 0;
SIGNAL_SAFE_THREAD_LOCAL OwnStack own_stack;

}  // namespace

void Lane::Release::operator()(Lane* lane) const {
  slots[lane->number_].is_busy.store(false, std::memory_order_release);
}

Lane::Held Lane::acquire() {
  for (uint32_t attempt = 0; attempt <= slots.size(); ++attempt) {
    const uint32_t number = attempt == 0 ? last_lane : attempt - 1;
    Slot& slot = slots[number];
    if (slot.is_busy.exchange(true, std::memory_order_acquire)) continue;
    if (slot.lane == nullptr) {
      StackRecorder::prepare();
      slot.lane = new (std::nothrow) Lane(number);
    }
    if (slot.lane == nullptr) slot.is_busy = false;
    last_lane = number;
    return Held(slot.lane);
  }
  return nullptr;
}

std::optional<Unwinder::Stack> Lane::walk(const jitscope_allocation& allocation, Emitter* emitter) {
  time_ = now();
  if (allocation.function_count > 0)
    return recorder_.label({allocation.functions, allocation.function_count}, emitter);
  elf::Registers registers;
  registers.step(allocation.pc, allocation.sp, allocation.fp);
  // A cached step skips the announcement of its binary. Without a preload, nothing tells of a library that is
  // unloaded, so steps also age.
  constexpr Nanos kMaxStepAge = 500 * kMillisecond;
  const std::array<uint64_t, 3> epoch = {emitter != nullptr ? emitter->serial() : 0,
                                         live_code->frame_rules.removals() + closed_libraries().value_or(0),
                                         time_ / kMaxStepAge};
  if (std::exchange(epoch_, epoch) != epoch) steps_.clear();
  const auto stack =
      recorder_.walk_from_call(registers, {steps_, own_stack.mapped_from(allocation.sp)}, emitter);
  if (!stack) steps_.clear();
  return stack;
}

bool Lane::emit(const jitscope_allocation& allocation, uint64_t id, const Unwinder::Stack& stack,
                Emitter& emitter) {
  if (std::exchange(emitter_serial_, emitter.serial()) != emitter.serial()) sent_count_ = 0;
  const std::span<const Address> frames = stack.frames;
  const std::span<const Address> sent = std::span(sent_).last(sent_count_);
  const auto kept = static_cast<uint32_t>(
      std::mismatch(frames.rbegin(), frames.rend(), sent.rbegin(), sent.rend()).first - frames.rbegin());
  const std::span<const Address> fresh = frames.first(frames.size() - kept);
  const TypeText type(allocation.type);
  if (!emitter.emit_allocation(
          {.head = {id, format::pack_probability(allocation.probability), allocation.flags, allocation.heap},
           .type = type.view(),
           .site = {.time = time_, .tid = own_tid(), .weight = allocation.size, .end = stack.end},
           .lane = number_,
           .kept_frames = kept,
           .frames = {reinterpret_cast<const char*>(fresh.data()), fresh.size_bytes()}})) {
    return false;
  }
  sent_count_ = frames.size();
  std::copy(fresh.begin(), fresh.end(), std::span(sent_).last(sent_count_).begin());
  return true;
}

}  // namespace jitscope::capture
