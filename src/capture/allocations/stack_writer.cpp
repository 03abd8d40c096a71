#include "capture/allocations/stack_writer.h"

#include <new>

#include "base/clock.h"
#include "capture/allocations/type_text.h"
#include "capture/code/live_code.h"
#include "capture/session/own_tid.h"
#include "capture/unwind/process_memory.h"
#include "format/stack_delta.h"

namespace jitscope::capture {
namespace {

struct WriterSlot {
  std::atomic<bool> is_busy = false;
  StackWriter* writer = nullptr;  // Never freed.
};

constinit std::array<WriterSlot, format::RawAllocation::kWriters> slots;

// A thread tries its last writer first, whose last stack is the most like its next.
SIGNAL_SAFE_THREAD_LOCAL uint32_t last_writer = 0;
SIGNAL_SAFE_THREAD_LOCAL OwnStack own_stack;

}  // namespace

void StackWriter::Release::operator()(StackWriter* writer) const {
  slots[writer->number_].is_busy.store(false, std::memory_order_release);
}

StackWriter* StackWriter::create(uint32_t number) {
  StackRecorder::prepare();
  try {
    return new StackWriter(number);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

StackWriter::Held StackWriter::acquire() {
  for (uint32_t attempt = 0; attempt <= slots.size(); ++attempt) {
    const uint32_t number = attempt == 0 ? last_writer : attempt - 1;
    WriterSlot& slot = slots[number];
    if (slot.is_busy.exchange(true, std::memory_order_acquire)) continue;
    if (slot.writer == nullptr) slot.writer = create(number);
    if (slot.writer == nullptr) slot.is_busy = false;
    last_writer = number;
    return Held(slot.writer);
  }
  return nullptr;
}

std::optional<Unwinder::Stack> StackWriter::walk(const jitscope_allocation& allocation, Emitter* emitter) {
  time_ = now();
  if (allocation.function_count > 0)
    return recorder_.label({allocation.functions, allocation.function_count}, emitter);
  elf::Registers registers;
  registers.step(allocation.pc, allocation.sp, allocation.fp);
  registers.take_sp_as_bound();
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

bool StackWriter::emit(const jitscope_allocation& allocation, uint64_t id, const Unwinder::Stack& stack,
                       Emitter& emitter) {
  if (std::exchange(emitter_serial_, emitter.serial()) != emitter.serial()) sent_.clear();
  const std::span<const Address> frames = stack.frames;
  const auto kept = static_cast<uint32_t>(format::count_shared_frames(sent_, frames.rbegin(), frames.rend()));
  const std::span<const Address> fresh = frames.first(frames.size() - kept);
  const TypeText type(allocation.type);
  if (!emitter.emit_allocation(
          {.head = {id, format::pack_probability(allocation.probability), allocation.flags, allocation.heap},
           .type = type.view(),
           .site = {.time = time_, .tid = own_tid(), .weight = allocation.size, .end = stack.end},
           .writer = number_,
           .kept_frames = kept,
           .frames = {reinterpret_cast<const char*>(fresh.data()), fresh.size_bytes()}})) {
    return false;
  }
  return format::apply_stack_delta(sent_, kept, fresh.rbegin(), fresh.rend());
}

}  // namespace jitscope::capture
