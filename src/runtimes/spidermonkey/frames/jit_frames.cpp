#include "spidermonkey/frames/jit_frames.h"

#include <atomic>
#include <optional>

#include "arch/spidermonkey_agent/frame_head.h"

namespace jitscope::spidermonkey {
namespace {

using Iterator = JitFrames::Iterator;

using InlinedFrames = std::array<Iterator::Frame, 24>;

// Cleared if FrameHead is ever seen to disagree with the engine.
std::atomic<bool> trusts_frame_heads = true;

std::optional<JitFrames::Entry> entry_of(const Iterator& iterator) {
  if (!iterator.isJSJit()) return std::nullopt;
  const auto* head = static_cast<const FrameHead*>(iterator.stackAddress());
  const auto address = reinterpret_cast<uint64_t>(head);
  if (const auto registers = iterator.getCppEntryRegisters()) {
    const auto sp = reinterpret_cast<uint64_t>(registers->sp);
    if (head->caller_type() != FrameHead::kNative ||
        FrameHead::native_sp(head->native_return_slot(address)) != sp)
      trusts_frame_heads = false;
    return JitFrames::Entry{reinterpret_cast<uint64_t>(registers->pc), sp,
                            reinterpret_cast<uint64_t>(registers->fp)};
  }
  // The engine does not tell if native code has passed too few arguments, as it does to most callbacks.
  if (!trusts_frame_heads || head->caller_type() != FrameHead::kArgumentsRectifier) return std::nullopt;
  const auto* rectifier = reinterpret_cast<const FrameHead*>(head->caller(address));
  if (rectifier->caller_type() != FrameHead::kNative) return std::nullopt;
  const uint64_t slot = rectifier->native_return_slot(head->caller(address));
  const auto word_at = [](uint64_t place) { return *reinterpret_cast<const uint64_t*>(place); };
  return JitFrames::Entry{word_at(slot), FrameHead::native_sp(slot),
                          word_at(FrameHead::native_fp_slot(slot))};
}

}  // namespace

void JitFrames::capture(JSContext* engine, const Registers& registers) {
  frame_count_ = 0;
  entry_count_ = 0;
  InlinedFrames found;
  for (Iterator iterator(engine, registers); !iterator.done() && frame_count_ + found.size() <= kCapacity;
       ++iterator) {
    const uint32_t count = iterator.extractStack(found.data(), 0, found.size());
    for (uint32_t i = 0; i < count; ++i) {
      if (found[i].label == nullptr) continue;
      frames_[frame_count_++] = {found[i].label, reinterpret_cast<uint64_t>(found[i].stackAddress),
                                 found[i].kind, i + 1 < count};
    }
    if (const auto entry = entry_of(iterator); entry && entry_count_ < entries_.size())
      entries_[entry_count_++] = *entry;
  }
}

const char* JitFrames::innermost_compiled(JSContext* engine) {
  const Iterator iterator(engine, Registers());
  InlinedFrames found;
  const uint32_t count = iterator.done() ? 0 : iterator.extractStack(found.data(), 0, found.size());
  return count > 0 ? found[count - 1].label : nullptr;
}

}  // namespace jitscope::spidermonkey
