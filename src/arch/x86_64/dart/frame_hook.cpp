#include "dart/code/frame_hook.h"

#include <jitscope/jitscope.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "arch/machine.h"
#include "dart/code/awaiters.h"

namespace jitscope::dart {
namespace {

constexpr uint64_t kMaxFunctionSize = 1U << 18;
constexpr uint64_t kMaxPushed = 16 * kWord;

template <class Value>
std::optional<Value> read(const jitscope_frame& frame, uint64_t address) {
  Value value{};
  return frame.read(&frame, address, &value, sizeof value) != 0 ? std::optional(value) : std::nullopt;
}

// What the direct call before the return address in `slot` has called.
std::optional<uint64_t> callee_for(const jitscope_frame& frame, uint64_t slot) {
  const uint64_t next = read<uint64_t>(frame, slot).value_or(0);
  constexpr uint64_t kLowestCode = 1U << 16;
  if (next < kLowestCode || read<uint8_t>(frame, next - 5) != 0xe8) return std::nullopt;
  return next + read<int32_t>(frame, next - 4).value_or(0);
}

// Whether the code that starts at `owner`, whose frame rbp points to, has called the interrupted code.
bool is_called_by(const jitscope_frame& frame, uint64_t owner) {
  const bool may_be_owner = frame.pc - owner < kMaxFunctionSize;
  // Code that has pushed values can be told from the owner only if it is far from it.
  const uint64_t end = std::min(frame.fp, frame.sp + (may_be_owner ? kWord : kMaxPushed));
  for (uint64_t slot = frame.sp; slot < end; slot += kWord) {
    const uint64_t value = read<uint64_t>(frame, slot).value_or(0);
    if (value > owner && value - owner < kMaxFunctionSize && (!may_be_owner || value < frame.pc)) return true;
  }
  return false;
}

// _SuspendState._resume takes the state as the first of four arguments, and turns into the resumed function,
// which has the state in its first variable. This reads only the stack, and a match may be chance.
std::optional<uint64_t> likely_resumed_state(const jitscope_frame& frame, uint64_t first_variable) {
  const auto state = read<uint64_t>(frame, frame.sp + 3 * kWord);
  const bool is_likely =
      state && (*state & 1) != 0 && read<uint64_t>(frame, frame.sp - 2 * kWord - first_variable) == state;
  return is_likely ? state : std::nullopt;
}

void on_jit_call(jitscope_frame& frame) {
  if (!are_awaiters_wanted()) return;
  const auto state = likely_resumed_state(frame, 3 * kWord);
  if (state && is_async_code(frame, read<uint64_t>(frame, frame.sp - 3 * kWord).value_or(0)))
    add_awaiters(frame, *state, false);
}

// Here _resume is `mov r10, [r14 + OFFSET]`, and then a jump to a stub.
void on_aot_call(jitscope_frame& frame) {
  if (!are_awaiters_wanted()) return;
  const auto state = likely_resumed_state(frame, kWord);
  const auto callee = state ? callee_for(frame, frame.sp - kWord) : std::nullopt;
  if (callee && (read<uint64_t>(frame, *callee).value_or(0) & 0xff00000000ffffff) == 0xe900000000968b4d)
    add_awaiters(frame, *state, true);
}

// A frame starts with its Code object, and that with its entry point.
void on_jit_frame(jitscope_frame* frame) {
  if (frame->registers == nullptr) return on_jit_call(*frame);
  constexpr uint64_t kEntryPoint = 7;
  const auto code = read<uint64_t>(*frame, frame->fp - kWord);
  const auto owner = code && (*code & 1) != 0 ? read<uint64_t>(*frame, *code + kEntryPoint) : std::nullopt;
  if (owner && is_called_by(*frame, *owner)) frame->frameless = 1;
}

// Here only calls tell where functions start.
void on_aot_frame(jitscope_frame* frame) {
  if (frame->registers == nullptr) return on_aot_call(*frame);
  std::array<char, 256> code{};
  const auto start = callee_for(*frame, frame->sp);
  if (start && frame->pc - *start <= code.size()) {
    const size_t size = frame->pc - *start;
    const bool has_frame =
        frame->read(frame, *start, code.data(), size) == 0 ||
        std::string_view(code.data(), size).find("\x55\x48\x89\xe5") != std::string_view::npos;
    frame->frameless = has_frame ? 0 : 1;
  } else if (const auto owner = callee_for(*frame, frame->fp + kWord);
             owner && is_called_by(*frame, *owner)) {
    frame->frameless = 1;
  }
}

}  // namespace

void install_frame_hook(bool is_precompiled) {
  jitscope_set_frame_hook(is_precompiled ? on_aot_frame : on_jit_frame);
}

}  // namespace jitscope::dart
