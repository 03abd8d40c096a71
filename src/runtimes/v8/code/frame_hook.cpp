#include "v8/code/frame_hook.h"

#include <jitscope/jitscope.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "v8/code/awaiters.h"
#include "v8/engine/engine.h"

// Everything that the hook calls runs in a signal handler, and reads only through `frame.read`.

namespace jitscope::v8 {
namespace {

struct SharedRange {
  std::atomic<uint64_t> start;
  std::atomic<uint64_t> end;
};

struct Slot {
  std::atomic<uint64_t> start;
  std::atomic<uint64_t> end;  // Stored last and cleared first; 0 while the slot is free.
  std::array<SharedRange, BuiltinAddresses().interpreter.size()> interpreter;
  size_t users = 0;
};

std::mutex slots_mutex;
std::array<Slot, 1024> slots;
std::atomic<size_t> slots_in_use;

// Offsets from the frame pointer.
struct FrameLayout {
  int context = 0;  // Or a frame type, as a small integer, in any frame but a JavaScript function's.
  int closure = 0;
  int bytecode = 0;
  int bytecode_offset = 0;
  unsigned integer_shift = 0;
  const Layout* heap = nullptr;
};

FrameLayout frames;

bool is_pointer(Tagged value) { return (value & 3) == 1; }

Tagged read_word(const jitscope_frame& frame, uint64_t address) {
  Tagged value = 0;
  return frame.read(&frame, address, &value, sizeof value) != 0 ? value : 0;
}

// 0 for a slot that has not been pushed yet.
Tagged read_slot(const jitscope_frame& frame, int offset) {
  return frame.fp + offset >= frame.sp ? read_word(frame, frame.fp + offset) : 0;
}

Tagged read_field(const jitscope_frame& frame, Tagged object, int offset) {
  return is_pointer(object) ? read_word(frame, object - 1 + offset) : 0;
}

bool is_bytecode(const jitscope_frame& frame, Tagged object) {
  const Tagged word = read_field(frame, read_field(frame, object, 0), offset::kMapInstanceType);
  return static_cast<uint16_t>(word) == frames.heap->types.bytecode;
}

// The offset counts from the tagged pointer, so their sum is the address of the current bytecode.
uint64_t current_bytecode(const jitscope_frame& frame) {
  const Tagged array = read_slot(frame, frames.bytecode);
  const Tagged saved = read_slot(frame, frames.bytecode_offset);
  const uint64_t offset = saved >> frames.integer_shift;
  if (!is_pointer(array) || offset == 0 || offset << frames.integer_shift != saved) return 0;
  // Before its frame is built, the slots are the caller's and could hold anything.
  if (frame.registers != nullptr && frames.heap != nullptr && !is_bytecode(frame, array)) return 0;
  // At entry the offset is one before the first bytecode.
  if (frames.heap != nullptr) return array + std::max<uint64_t>(offset, frames.heap->bytecode_start - 1);
  return array + offset + 1;
}

// A builtin that is itself a JavaScript function, such as Array.prototype.map, has a frame like one.
bool belongs_to_program(const jitscope_frame& frame) {
  if (frames.heap == nullptr) return true;
  const Tagged function = read_field(frame, read_slot(frame, frames.closure), frames.heap->closure_function);
  return is_pointer(read_field(frame, function, offset::kFunctionData));
}

void inspect(jitscope_frame* frame) {
  const size_t count = slots_in_use.load(std::memory_order_acquire);
  for (size_t i = 0; i < count; ++i) {
    const Slot& slot = slots[i];
    if (frame->pc >= slot.end || frame->pc < slot.start) continue;
    const bool in_interpreter = std::ranges::any_of(slot.interpreter, [&](const SharedRange& range) {
      return frame->pc >= range.start && frame->pc < range.end;
    });
    const bool interrupted = frame->registers != nullptr;
    if (!interrupted) add_awaiters(*frame, frame->pc - slot.start);
    if ((!in_interpreter && !interrupted) || !is_pointer(read_slot(*frame, frames.context))) return;
    if (in_interpreter) frame->location = current_bytecode(*frame);
    if (interrupted && frame->location == 0) frame->frameless = belongs_to_program(*frame) ? 1 : 0;
    return;
  }
}

}  // namespace

HookedBuiltins::HookedBuiltins(const BuiltinAddresses& builtins, uint64_t distance) {
  const std::lock_guard lock(slots_mutex);
  const auto find = [](auto matches) {
    return std::find_if(slots.begin(), slots.end(), matches) - slots.begin();
  };
  slot_ =
      find([&](const Slot& slot) { return slot.users > 0 && slot.start == builtins.all.start + distance; });
  if (slot_ == slots.size()) slot_ = find([](const Slot& slot) { return slot.users == 0; });
  if (slot_ == slots.size()) {
    jitscope_warn("interpreted functions are not named in some workers: too many run at once");
    return;
  }
  Slot& slot = slots[slot_];
  ++slot.users;
  slot.start = builtins.all.start + distance;
  for (size_t i = 0; i < slot.interpreter.size(); ++i) {
    slot.interpreter[i].start = builtins.interpreter[i].start + distance;
    slot.interpreter[i].end = builtins.interpreter[i].end + distance;
  }
  slot.end = builtins.all.end + distance;
  slots_in_use = std::max<size_t>(slots_in_use, slot_ + 1);
}

HookedBuiltins::~HookedBuiltins() {
  const std::lock_guard lock(slots_mutex);
  if (slot_ < slots.size() && --slots[slot_].users == 0) slots[slot_].end = 0;
}

bool install_frame_hook(const Layout* layout) {
  const auto context = debug_constant("off_fp_context");
  const auto closure = debug_constant("off_fp_function");
  const auto bytecode = debug_constant("off_fp_bytecode_array");
  const auto bytecode_offset = debug_constant("off_fp_bytecode_offset");
  const auto shift = debug_constant("SmiShiftSize");
  if (!context || !closure || !bytecode || !bytecode_offset || !shift) return false;
  frames = {*context, *closure, *bytecode, *bytecode_offset, static_cast<unsigned>(*shift + 1), layout};
  jitscope_set_frame_hook(inspect);
  return true;
}

}  // namespace jitscope::v8
